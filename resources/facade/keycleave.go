// Package keycleave is Keycleave's runtime for Go 1.19 and later: one logical key, whatever its layout.
// This file is the same for every plan. Its strings hold any bytes.
package keycleave

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	manifest     = "__manifest"
	noExpiry     = -1 // as PTTL has these two
	noKey        = -2
	lastMs       = 253402300799999 // of the year 9999
	bucketSample = 32              // a key that was worth splitting leaves hardly any bucket empty
	scanCount    = 500
)

// A Command's words are strings and integers.
type Command = []any

// A Client's replies are nil, int64, []byte or string, or []any of them, as in RESP2.
// It fails on an error reply, and never sends a command twice.
type Client interface {
	// Each command has one key, its second word. The keys may be in different slots.
	Pipeline(ctx context.Context, commands []Command) ([]any, error)
	// Runs them in MULTI and EXEC, on the node that holds the first command's key.
	Transaction(ctx context.Context, commands []Command) ([]any, error)
}

var (
	// ErrOutcomeUnknown means that a write may or may not have been made.
	ErrOutcomeUnknown = errors.New("keycleave: outcome unknown: the operation passed its deadline")
	ErrMarkerLost     = errors.New("keycleave: the split's marker is gone, and the keys do not show which side to " +
		"use; restore it with Keycleave or, after a rollback, make a new facade")
	ErrPartMissing = errors.New("keycleave: a part of the value is gone; it may have been evicted")
	ErrInvalid     = errors.New("keycleave: invalid")
)

// Inside this file a failure unwinds as a panic. Every exported method turns it back into an error.
type failure struct{ error }

func catch(err *error) {
	switch caught := recover().(type) {
	case nil:
	case failure:
		*err = caught.error
	default:
		panic(caught)
	}
}

func try(work func()) (err error) {
	defer catch(&err)
	work()
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(failure{err})
	}
	return value
}

func require(holds bool, otherwise string) {
	if !holds {
		panic(failure{fmt.Errorf("%w: %s", ErrInvalid, otherwise)})
	}
}

type Group struct {
	Name     string
	Patterns []string // none for the group that takes the rest
	TTLMs    int64    // 0 if it expires with the key
}

type Plan struct {
	Type, Strategy, Source, Template, Lock, TimeAfter                 string
	Marker                                                            string // empty in the final form
	DeadlineMs, Buckets, MsPerUnit, UTCOffsetMs, PageSize, ChunkBytes int64
	IsFamily, DualWrites, JavaHash, Monthly, PushesLeft               bool
	Groups                                                            []Group
	Bounds                                                            []float64
}

// Empty where a manifest lists the labels.
func (p *Plan) fixedLabels() []string {
	switch p.Strategy {
	case "json-hash":
		return []string{"fields"}
	case "score-ranges":
		return span{0, int64(len(p.Bounds))}.labels()
	case "buckets":
		return span{0, p.Buckets - 1}.labels()
	}
	return mapped(p.Groups, func(group Group) string { return group.Name })
}

func (p *Plan) ownTTLMs(label string) int64 {
	for _, group := range p.Groups {
		if group.Name == label {
			return group.TTLMs
		}
	}
	return 0
}

// LabelFor names the part that holds an element.
func (p *Plan) LabelFor(element string, score float64) string {
	switch {
	case p.Strategy == "buckets" && p.JavaHash:
		return decimal((int64(javaHash(element))%p.Buckets + p.Buckets) % p.Buckets)
	case p.Strategy == "buckets":
		return decimal(int64(crc32.ChecksumIEEE([]byte(element))) % p.Buckets)
	case p.Strategy == "groups":
		return p.groupFor(element)
	case p.Strategy == "score-ranges":
		return strconv.Itoa(sort.Search(len(p.Bounds), func(at int) bool { return p.Bounds[at] > score }))
	case p.Type == "list":
		return p.periodIn(element)
	}
	return p.periodOf(score)
}

func (p *Plan) groupFor(element string) (rest string) {
	for _, group := range p.Groups {
		if len(group.Patterns) == 0 {
			rest = group.Name
		}
		for _, pattern := range group.Patterns {
			if matches(pattern, element) {
				return group.Name
			}
		}
	}
	return rest
}

func (p *Plan) periodOf(moment float64) string {
	// The conversion keeps the compiler from fusing the two steps, which would round differently.
	ms := float64(moment*float64(p.MsPerUnit)) + float64(p.UTCOffsetMs)
	return p.cut(time.UnixMilli(int64(math.Min(math.Max(ms, 0), lastMs))).UTC().Format("2006-01-02"))
}

var timeInItem = regexp.MustCompile(`^[ ":=]*(?:(\d{4}-\d\d-\d\d)|(\d+))`)

func (p *Plan) periodIn(item string) string {
	_, rest, hasText := strings.Cut(item, p.TimeAfter)
	found := timeInItem.FindStringSubmatch(rest)
	if !hasText || found == nil || len(found[2]) > 15 {
		return "undated"
	}
	if found[1] != "" {
		return p.cut(found[1])
	}
	return p.periodOf(float(found[2]))
}

func (p *Plan) cut(day string) string {
	return pick(p.Monthly, day[:7], day)
}

type reading struct {
	askedAt  time.Time
	state    string   // empty if there is no marker
	inferred sync.Map // without one, by id
}

// A Facade is made once for each plan, and shared between goroutines.
type Facade struct {
	plan        Plan
	fixedLabels []string
	client      Client
	mutex       sync.Mutex // for the two below
	reading     *reading
	lastState   string
}

func New(plan Plan, client Client) *Facade {
	return &Facade{plan: plan, fixedLabels: plan.fixedLabels(), client: client, reading: &reading{}}
}

// These cost nothing. The id is empty unless the plan is for a family.

func (f *Facade) Hash(ctx context.Context, id string) Hash { return Hash{Key{f, ctx, "hash", id}} }
func (f *Facade) Set(ctx context.Context, id string) Set   { return Set{Key{f, ctx, "set", id}} }
func (f *Facade) List(ctx context.Context, id string) List { return List{Key{f, ctx, "list", id}} }
func (f *Facade) SortedSet(ctx context.Context, id string) SortedSet {
	return SortedSet{Key{f, ctx, "zset", id}}
}
func (f *Facade) String(ctx context.Context, id string) String {
	return String{Key{f, ctx, "string", id}}
}

func (k Key) begin() *operation {
	f := k.facade
	require(k.kind == f.plan.Type, "this plan is for a "+f.plan.Type)
	require((k.id != "") == f.plan.IsFamily && !strings.Contains(k.id, ":"),
		"a family's key takes an id with no colon, and any other key takes none")
	if f.plan.Marker == "" {
		return k.operation(time.Now(), "done")
	}
	f.mutex.Lock()
	last := f.reading
	f.mutex.Unlock()
	if time.Since(last.askedAt).Milliseconds() >= f.plan.DeadlineMs/4 {
		last = f.readMarker(k.ctx)
	}
	op := k.operation(last.askedAt, last.state)
	if state, isKnown := last.inferred.Load(k.id); isKnown {
		op.state = state.(string)
	}
	if op.state != "" {
		return op
	}
	hasSource, hasParts := op.findSides()
	if hasParts { // a job may have begun since the marker was read
		if again := f.readMarker(k.ctx); again.state != "" {
			return k.operation(again.askedAt, again.state)
		}
	}
	op.state = f.infer(hasSource, hasParts)
	last.inferred.Store(k.id, op.state)
	return op
}

func (f *Facade) readMarker(ctx context.Context) *reading {
	fresh := &reading{askedAt: time.Now()}
	words := texts(must(f.client.Pipeline(ctx, []Command{{"HMGET", f.plan.Marker, "job", "state"}}))[0])
	fresh.state = pick(words[1] == "" && words[0] != "", "none", words[1])
	require(among(fresh.state, "", "none", "done") || f.plan.DualWrites && among(fresh.state, "dual", "split", "parts"),
		"the marker belongs to another plan; generate this code again")
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.reading, f.lastState = fresh, pick(fresh.state != "", fresh.state, f.lastState)
	return fresh
}

// A rollback removes the parts before the marker, and a retired source does not exist.
func (f *Facade) infer(hasSource, hasParts bool) string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if hasSource != hasParts {
		f.lastState = pick(hasParts, "done", "none")
		return f.lastState
	}
	if hasParts || f.lastState == "done" {
		panic(failure{ErrMarkerLost})
	}
	return "none"
}

// All that is sent on the strength of one reading of the marker.
type operation struct {
	Key
	plan         *Plan
	state        string
	source       string
	deadline     time.Time
	lockedAtMs   int64 // by the server's clock
	keptExpiry   int64 // 0 outside keepingExpiry
	isUnanswered bool
}

func (k Key) operation(askedAt time.Time, state string) *operation {
	plan := &k.facade.plan
	return &operation{Key: k, plan: plan, state: state,
		source:   pick(plan.IsFamily, strings.Replace(plan.Source, "*", k.id, 1), plan.Source),
		deadline: askedAt.Add(time.Duration(plan.DeadlineMs) * time.Millisecond)}
}

func (op *operation) readsSource() bool { return among(op.state, "none", "dual") }

func (op *operation) send(atomic bool, commands ...Command) []any {
	if len(commands) == 0 {
		return nil
	}
	if time.Now().After(op.deadline) {
		panic(failure{ErrOutcomeUnknown})
	}
	op.isUnanswered = true
	replies := must(pick(atomic, op.facade.client.Transaction, op.facade.client.Pipeline)(op.ctx, commands))
	op.isUnanswered = false
	return replies
}

func (op *operation) one(words ...any) any { return op.send(false, words)[0] }

func (op *operation) each(name string, keys []string, args ...any) []any {
	return op.send(false, forEach(name, keys, args...)...)
}

func (op *operation) part(label string) string {
	id := pick(op.plan.IsFamily, op.id, "<id>")
	return strings.NewReplacer("<key>", op.source, "<part>", label, "<id>", id).Replace(op.plan.Template)
}

func (op *operation) parts(labels []string) []string { return mapped(labels, op.part) }

// The numbers of the pages or chunks.
type span struct{ head, tail int64 }

func (s span) isEmpty() bool { return s.tail < s.head }

func (s span) labels() (labels []string) {
	for number := s.head; number <= s.tail; number++ {
		labels = append(labels, decimal(number))
	}
	return labels
}

func (op *operation) span() span {
	ends := op.one("HMGET", op.part(manifest), "head", "tail").([]any)
	if ends[0] == nil {
		return span{0, -1}
	}
	return span{integer(ends[0]), integer(ends[1])}
}

func (op *operation) labels() []string {
	if among(op.plan.Strategy, "pages", "chunks") {
		return op.span().labels()
	}
	if len(op.facade.fixedLabels) > 0 {
		return op.facade.fixedLabels
	}
	labels := texts(op.one("HKEYS", op.part(manifest)))
	sort.Strings(labels)
	return labels
}

func (op *operation) fixedOrManifest() []string {
	return pick(len(op.facade.fixedLabels) > 0, op.facade.fixedLabels, []string{manifest})
}

func (op *operation) keysToRead() []string {
	if op.readsSource() {
		return []string{op.source}
	}
	return op.parts(op.labels())
}

func (op *operation) findSides() (hasSource, hasParts bool) {
	labels := op.fixedOrManifest()
	sample := pick(op.plan.Buckets > bucketSample, bucketSample, len(labels))
	found := op.each("EXISTS", append(op.parts(labels[:sample]), op.source))
	if sum(found) == 0 {
		return false, sum(op.each("EXISTS", op.parts(labels[sample:]))) > 0
	}
	return integer(found[sample]) > 0, sum(found[:sample]) > 0
}

// Excludes other facades from the key or, with ":" and a member, from that. The lease outlasts the holder's deadline.
func (op *operation) lock(suffix string, work func()) {
	name := op.plan.Lock + op.id + suffix
	for {
		replies := op.send(true, Command{"SET", name, 1, "NX", "PX", op.plan.DeadlineMs * 3 / 2}, Command{"TIME"})
		if replies[0] != nil {
			op.lockedAtMs = milliseconds(replies[1])
			break
		}
		time.Sleep(time.Duration(rand.Intn(2000)) * time.Microsecond)
	}
	defer func() {
		// A command that got no answer may still arrive. Then, as when this fails, the lease runs out by itself.
		if !op.isUnanswered {
			_ = try(func() { op.one("UNLINK", name) })
		}
	}()
	work()
}

// Locks the key against renewals, and has every write give what it touches the key's present expiry.
func (op *operation) keepingExpiry(work func(), newKeys ...string) {
	op.lock("", func() {
		op.keptExpiry = op.readExpiry(newKeys)
		defer func() { op.keptExpiry = 0 }()
		work()
	})
}

// Writes the sides in use, and answers from the one that is read. Commands on parts name labels, not keys.
func (op *operation) write(onSource Command, onParts ...Command) []any {
	if op.state == "none" {
		return op.send(false, onSource)
	}
	var writes, ownTTLs []Command
	var labels, keys []string
	if onSource != nil && op.state != "done" {
		writes = append(writes, onSource)
		if op.state == "parts" {
			keys = append(keys, op.source)
		}
	}
	firstPart := len(writes)
	for _, command := range onParts {
		label := command[1].(string)
		writes = append(writes, append(Command{command[0], op.part(label)}, command[2:]...))
		if len(labels) > 0 && labels[len(labels)-1] == label {
			continue
		}
		if labels = append(labels, label); op.hasOwnTTL(label) {
			ownTTLs = append(ownTTLs, Command{"PEXPIRE", op.part(label), op.plan.ownTTLMs(label)})
		} else {
			keys = append(keys, op.part(label))
		}
	}
	atomic := op.plan.DualWrites || op.plan.Strategy == "json-hash"
	var replies []any
	if op.keptExpiry == 0 {
		replies = op.writeAndMend(joined(writes, ownTTLs), keys, labels, atomic)
	} else {
		replies = op.send(atomic, joined(writes, ownTTLs, expiring(keys, op.keptExpiry))...)
	}
	return pick(op.readsSource(), replies[:firstPart], replies[firstPart:len(writes)])
}

func (op *operation) hasOwnTTL(label string) bool {
	return op.state == "done" && op.plan.ownTTLMs(label) > 0
}

// A part may lack its TTL if this write made it, or if its maker died and another key still has one.
func (op *operation) writeAndMend(writes []Command, keys, labels []string, atomic bool) []any {
	probes := forEach("PTTL", keys)
	replies := op.send(atomic, joined(probes, writes, probes, []Command{{"PTTL", op.anyWitness()}})...)
	var bare []string
	for at, key := range keys {
		before, after := integer(replies[at]), integer(replies[len(keys)+len(writes)+at])
		if after == noExpiry && (before != noExpiry || integer(replies[len(replies)-1]) >= 0) {
			bare = append(bare, key)
		}
	}
	if len(bare) > 0 {
		op.keepingExpiry(func() {
			if op.plan.Strategy == "periods" { // the manifest may have gone with the part
				op.write(nil, mapped(labels, listing)...)
			}
			if op.keptExpiry != noExpiry {
				op.send(false, expiring(bare, op.keptExpiry)...)
			}
		}, bare...)
	}
	return replies[len(keys):]
}

func (op *operation) sharesExpiry(label string) bool { return op.plan.ownTTLMs(label) == 0 }

func (op *operation) anyWitness() string {
	if among(op.state, "dual", "split") {
		return op.source
	}
	labels := op.fixedOrManifest()
	if len(op.plan.Groups) > 0 {
		sharing := filtered(labels, op.sharesExpiry)
		labels = pick(len(sharing) > 0, sharing, labels)
	}
	return op.part(labels[rand.Intn(len(labels))])
}

func (op *operation) witnesses() []string {
	if among(op.state, "dual", "split") {
		return []string{op.source}
	}
	if among(op.plan.Strategy, "chunks", "json-keys") {
		return []string{op.part(manifest)}
	}
	// Not a collection's manifest: it outlives the last element, and the key's expiry must not.
	return op.parts(filtered(op.labels(), op.sharesExpiry))
}

func (op *operation) readExpiry(newKeys []string) int64 {
	witnesses := filtered(op.witnesses(), func(key string) bool { return !among(key, newKeys...) })
	hasOwnTTLs := len(filtered(op.plan.Groups, func(group Group) bool { return group.TTLMs > 0 })) > 0
	for {
		ttl, key := int64(noKey), ""
		for at, reply := range op.each("PTTL", witnesses) {
			if integer(reply) > ttl {
				ttl, key = integer(reply), witnesses[at]
			}
		}
		if ttl == noKey && op.state == "parts" && hasOwnTTLs {
			ttl, key = integer(op.one("PTTL", op.source)), op.source
		}
		if ttl < 0 {
			return noExpiry
		}
		// Redis 6.2 has no PEXPIRETIME. The sum is exact if the clock did not tick in between.
		replies := op.send(true, Command{"PTTL", key}, Command{"TIME"}, Command{"PTTL", key})
		if ttl = integer(replies[0]); ttl >= 0 && ttl == integer(replies[2]) {
			return milliseconds(replies[1]) + ttl
		}
	}
}

// Key has what every type has.
type Key struct {
	facade   *Facade
	ctx      context.Context
	kind, id string
}

func (k Key) Expire(after time.Duration) error {
	return try(func() { k.setExpiry(pick(after > 0, after.Milliseconds(), 0)) })
}

func (k Key) Persist() error { return try(func() { k.setExpiry(noExpiry) }) }

// Clear deletes the whole key.
func (k Key) Clear() (err error) {
	defer catch(&err)
	op := k.begin()
	if op.state == "none" {
		op.one("UNLINK", op.source)
		return nil
	}
	op.lock("", func() {
		keys := op.allKeys(op.labels())
		if !op.plan.DualWrites { // a manifest goes last
			op.each("UNLINK", keys[:len(keys)-1])
			keys = keys[len(keys)-1:]
		}
		op.send(op.plan.DualWrites, forEach("UNLINK", keys)...)
	})
	return nil
}

func (op *operation) allKeys(labels []string) []string {
	return joined(pick(op.state == "done", nil, []string{op.source}), op.parts(labels),
		pick(len(op.facade.fixedLabels) > 0, nil, []string{op.part(manifest)}))
}

func (k Key) setExpiry(ms int64) {
	op := k.begin()
	if op.state == "none" {
		op.send(false, pick(ms == noExpiry, Command{"PERSIST", op.source}, Command{"PEXPIRE", op.source, ms}))
		return
	}
	op.lock("", func() {
		keys := op.allKeys(filtered(op.labels(), func(label string) bool { return !op.hasOwnTTL(label) }))
		op.send(op.plan.DualWrites, expiring(keys, pick(ms == noExpiry, ms, op.lockedAtMs+ms))...)
	})
}

func (k Key) count(name string) (count int64, err error) {
	defer catch(&err)
	op := k.begin()
	return sum(op.each(name, op.keysToRead())), nil
}

func (k Key) lookUp(name string, elements ...string) []any {
	op := k.begin()
	replies := op.send(false, mapped(elements, func(element string) Command {
		return Command{name, pick(op.readsSource(), op.source, op.part(op.plan.LabelFor(element, 0))), element}
	})...)
	var lacking []int
	for at, reply := range replies {
		if op.state == "split" && (reply == nil || reply == int64(0)) {
			lacking = append(lacking, at)
		}
	}
	inSource := mapped(lacking, func(at int) Command { return Command{name, op.source, elements[at]} })
	for at, reply := range op.send(false, inSource...) {
		replies[lacking[at]] = reply
	}
	return replies
}

// Sends each part one command, with the rows of arguments that belong to it.
func (k Key) writeRows(name string, elementAt int, rows ...Command) []any {
	if len(rows) == 0 {
		return nil
	}
	op := k.begin()
	var onParts []Command
	places := map[string]int{}
	for _, row := range rows {
		label := op.plan.LabelFor(row[elementAt].(string), 0)
		if _, isKnown := places[label]; !isKnown {
			places[label] = len(onParts)
			onParts = append(onParts, Command{name, label})
		}
		onParts[places[label]] = append(onParts[places[label]], row...)
	}
	return op.write(append(Command{name, op.source}, joined(rows...)...), onParts...)
}

func (k Key) writeElements(name string, elements []string) (count int64, err error) {
	defer catch(&err)
	return sum(k.writeRows(name, 0, mapped(elements, func(element string) Command { return Command{element} })...)), nil
}

// Each page is an operation of its own. If the side that is read changes, the scan starts again.
func (k Key) scan(name string, width int, visit func(words []string) bool) (err error) {
	defer catch(&err)
	var keys []string
	var cursor string
	for isNew, readsSource := true, false; isNew || len(keys) > 0; isNew = false {
		op := k.begin()
		if isNew || op.readsSource() != readsSource {
			readsSource, keys, cursor = op.readsSource(), op.keysToRead(), "0"
			continue
		}
		reply := op.one(name, keys[0], cursor, "COUNT", scanCount).([]any)
		if cursor = text(reply[0]); cursor == "0" {
			keys = keys[1:]
		}
		for page := texts(reply[1]); len(page) > 0; page = page[width:] {
			if !visit(page) {
				return nil
			}
		}
	}
	return nil
}

type Hash struct{ Key }

type Fields struct {
	Values  map[string]string
	Missing []string // groups with no field: never written, expired or evicted
}

func (h Hash) Get(field string) (value string, found bool, err error) {
	values, err := h.GetMany(field)
	value, found = values[field]
	return value, found, err
}

// GetMany leaves out the fields that do not exist.
func (h Hash) GetMany(fields ...string) (_ map[string]string, err error) {
	defer catch(&err)
	values := map[string]string{}
	for at, reply := range h.lookUp("HGET", fields...) {
		if reply != nil {
			values[fields[at]] = text(reply)
		}
	}
	return values, nil
}

// GetGroups reads these field groups, or all of them.
func (h Hash) GetGroups(names ...string) (_ Fields, err error) {
	defer catch(&err)
	op := h.begin()
	missing := pick(len(names) > 0, names, h.facade.fixedLabels)
	for _, name := range missing {
		require(op.plan.Strategy == "groups" && among(name, h.facade.fixedLabels...), "the plan has no such group")
	}
	values := map[string]string{}
	read := func(keys []string) {
		present := map[string]bool{}
		for _, field := range pairs(op.each("HGETALL", keys)...) {
			if label := op.plan.LabelFor(field.name, 0); among(label, missing...) {
				values[field.name], present[label] = field.value, true
			}
		}
		missing = filtered(missing, func(name string) bool { return !present[name] })
	}
	read(pick(op.readsSource(), []string{op.source}, op.parts(missing)))
	if len(missing) > 0 && op.state == "split" {
		read([]string{op.source})
	}
	return Fields{values, missing}, nil
}

func (h Hash) Contains(field string) (_ bool, err error) {
	defer catch(&err)
	return sum(h.lookUp("HEXISTS", field)) > 0, nil
}

func (h Hash) Set(field, value string) (isNew bool, err error) {
	added, err := h.SetMany(map[string]string{field: value})
	return added > 0, err
}

func (h Hash) SetMany(values map[string]string) (added int64, err error) {
	defer catch(&err)
	var rows []Command
	for field, value := range values {
		rows = append(rows, Command{field, value})
	}
	return sum(h.writeRows("HSET", 0, rows...)), nil
}

func (h Hash) Delete(fields ...string) (int64, error) { return h.writeElements("HDEL", fields) }

func (h Hash) Increment(field string, by int64) (_ int64, err error) {
	defer catch(&err)
	return sum(h.writeRows("HINCRBY", 0, Command{field, by})), nil
}

func (h Hash) Count() (int64, error) { return h.count("HLEN") }

// Scan goes on while visit returns true.
func (h Hash) Scan(visit func(field, value string) bool) error {
	return h.scan("HSCAN", 2, func(words []string) bool { return visit(words[0], words[1]) })
}

type Set struct{ Key }

func (s Set) Add(members ...string) (int64, error)    { return s.writeElements("SADD", members) }
func (s Set) Remove(members ...string) (int64, error) { return s.writeElements("SREM", members) }
func (s Set) Count() (int64, error)                   { return s.count("SCARD") }

func (s Set) Contains(member string) (_ bool, err error) {
	defer catch(&err)
	return sum(s.lookUp("SISMEMBER", member)) > 0, nil
}

// Scan goes on while visit returns true.
func (s Set) Scan(visit func(member string) bool) error {
	return s.scan("SSCAN", 1, func(words []string) bool { return visit(words[0]) })
}

type SortedSet struct{ Key }

type Scored struct {
	Member string
	Score  float64
}

func (z SortedSet) Add(member string, score float64) error {
	return try(func() { z.change("ZADD", member, score) })
}

func (z SortedSet) Increment(member string, by float64) (_ float64, err error) {
	defer catch(&err)
	return float(z.change("ZINCRBY", member, by)), nil
}

func (z SortedSet) Remove(member string) (found bool, err error) {
	defer catch(&err)
	if z.facade.plan.Buckets > 0 {
		return sum(z.writeRows("ZREM", 0, Command{member})) > 0, nil
	}
	op := z.begin()
	if op.state == "none" {
		return integer(op.one("ZREM", op.source, member)) > 0, nil
	}
	op.lock(":"+member, func() {
		_, holders := op.find(op.labels(), member)
		found = sum(op.write(Command{"ZREM", op.source, member}, forEach("ZREM", holders, member)...)) > 0
	})
	return found, nil
}

func (z SortedSet) Score(member string) (score float64, found bool, err error) {
	defer catch(&err)
	var reply any
	if z.facade.plan.Buckets > 0 {
		reply = z.lookUp("ZSCORE", member)[0]
	} else if op := z.begin(); op.readsSource() {
		reply = op.one("ZSCORE", op.source, member)
	} else if reply, _ = op.find(op.labels(), member); reply == nil {
		reply, _ = op.find(op.labels(), member) // a member that is moving between parts can slip past one look
	}
	return float(reply), reply != nil, nil
}

func (z SortedSet) Count() (int64, error) { return z.count("ZCARD") }

// RangeByScore gives the lowest first, with both ends included. A negative limit is none.
func (z SortedSet) RangeByScore(low, high float64, limit int) (_ []Scored, err error) {
	defer catch(&err)
	args := Command{number(low), number(high), "WITHSCORES", "LIMIT", 0, limit}
	op := z.begin()
	keys := []string{op.source}
	if !op.readsSource() {
		keys = op.parts(op.labelsBetween(low, high))
	}
	return merged(op.each("ZRANGEBYSCORE", keys, args...), limit, false), nil
}

func (z SortedSet) Top(count int) (_ []Scored, err error) {
	defer catch(&err)
	if count <= 0 {
		return nil, nil
	}
	op := z.begin()
	return merged(op.each("ZREVRANGE", op.keysToRead(), 0, count-1, "WITHSCORES"), count, true), nil
}

// Scan goes on while visit returns true.
func (z SortedSet) Scan(visit func(Scored) bool) error {
	return z.scan("ZSCAN", 2, func(words []string) bool { return visit(Scored{words[0], float(words[1])}) })
}

func (op *operation) labelsBetween(low, high float64) []string {
	if op.plan.Buckets > 0 {
		return op.labels()
	}
	inOrder := func(a, b string) bool { return len(a) < len(b) || len(a) == len(b) && a <= b }
	first, last := op.plan.LabelFor("", low), op.plan.LabelFor("", high)
	return filtered(op.labels(), func(label string) bool { return inOrder(first, label) && inOrder(label, last) })
}

// The member's score, and every part that may hold it.
func (op *operation) find(labels []string, member string) (score any, holders []string) {
	source := pick(among(op.state, "dual", "split"), []string{op.source}, nil)
	for at, reply := range op.each("ZSCORE", joined(op.parts(labels), source), member) {
		if score == nil || op.readsSource() { // the source's comes last
			score = reply
		}
		if reply != nil && at < len(labels) {
			holders = append(holders, labels[at])
		}
	}
	// Keycleave may be copying it there at this moment.
	if home := op.plan.LabelFor(member, float(score)); score != nil && !among(home, holders...) {
		holders = append(holders, home)
	}
	return score, holders
}

func (z SortedSet) change(name, member string, amount float64) (reply any) {
	if z.facade.plan.Buckets > 0 {
		return z.writeRows(name, 1, Command{number(amount), member})[0]
	}
	op := z.begin()
	asAsked := Command{name, op.source, number(amount), member}
	if op.state == "none" {
		return op.one(asAsked...)
	}
	op.lock(":"+member, func() {
		labels := op.labels()
		old, holders := op.find(labels, member)
		score := pick(name == "ZINCRBY", amount+float(old), amount)
		reply = number(score)
		label := op.plan.LabelFor(member, score)
		onSource := pick(op.readsSource(), asAsked, Command{"ZADD", op.source, reply, member})
		leaving := forEach("ZREM", filtered(holders, func(holder string) bool { return holder != label }), member)
		move := func() {
			if !among(label, labels...) {
				op.write(nil, listing(label))
			}
			arriving := []Command{{"ZADD", label, reply, member}}
			replies := op.write(onSource, joined(arriving, pick(op.plan.DualWrites, leaving, nil))...)
			if !op.plan.DualWrites && len(leaving) > 0 { // a failure between the two must not lose the member
				op.write(nil, leaving...)
			}
			reply = pick(op.readsSource(), replies[0], reply)
		}
		if len(leaving) > 0 || !among(label, labels...) {
			op.keepingExpiry(move)
		} else {
			move()
		}
	})
	return reply
}

// A List is a queue. Parts are only made and dropped under the lock, so that pushes and pops within one need none.
type List struct{ Key }

func (l List) Push(item string) (err error) {
	defer catch(&err)
	op := l.begin()
	name := pick(op.plan.PushesLeft, "LPUSH", "RPUSH")
	if op.readsSource() {
		op.one(name, op.source, item)
	} else if op.plan.Strategy == "pages" {
		op.pushToPage(name, item)
	} else if label := op.plan.LabelFor(item, 0); integer(op.one(name+"X", op.part(label), item)) == 0 {
		op.keepingExpiry(func() {
			op.write(nil, listing(label))
			op.write(nil, Command{name, label, item})
		})
	}
	return nil
}

// Pop takes the oldest item.
func (l List) Pop() (item string, found bool, err error) {
	defer catch(&err)
	op := l.begin()
	name := pick(op.plan.PushesLeft, "RPOP", "LPOP")
	if op.readsSource() {
		return optional(op.one(name, op.source))
	}
	for oldest := op.twoOldest(); len(oldest) > 0; oldest = op.twoOldest() {
		if reply := op.one(name, op.part(oldest[0])); reply != nil || len(oldest) == 1 {
			return optional(reply)
		}
		op.lock("", func() {
			now := op.twoOldest()
			if len(now) < 2 || now[0] != oldest[0] || integer(op.one("EXISTS", op.part(now[0]))) > 0 {
				return
			}
			if op.plan.Strategy == "pages" {
				op.one("HSET", op.part(manifest), pick(op.plan.PushesLeft, "tail", "head"), now[1])
			} else {
				op.one("HDEL", op.part(manifest), now[0])
			}
		})
	}
	return "", false, nil
}

func (l List) Count() (int64, error) { return l.count("LLEN") }

// Items gives the oldest first.
func (l List) Items(offset, limit int64) (items []string, err error) {
	defer catch(&err)
	op := l.begin()
	left := op.plan.PushesLeft
	keys := reversedIf(left && op.plan.Strategy == "pages", op.keysToRead())
	var reads []Command
	for at, reply := range op.each("LLEN", keys) {
		length := integer(reply)
		if first, last := pick(offset > 0, offset, 0), pick(offset+limit < length, offset+limit, length)-1; first <= last {
			reads = append(reads, Command{"LRANGE", keys[at], pick(left, -1-last, first), pick(left, -1-first, last)})
		}
		offset -= length
	}
	for _, reply := range op.send(false, reads...) {
		items = append(items, reversedIf(left, texts(reply))...)
	}
	return items, nil
}

func (op *operation) twoOldest() []string {
	if op.plan.Strategy != "pages" {
		labels := op.labels()
		return labels[:pick(len(labels) > 2, 2, len(labels))]
	}
	pages := op.span()
	if pages.tail > pages.head {
		pages = pick(op.plan.PushesLeft, span{pages.tail - 1, pages.tail}, span{pages.head, pages.head + 1})
	}
	return reversedIf(op.plan.PushesLeft, pages.labels())
}

func (op *operation) pushToPage(name, item string) {
	left := op.plan.PushesLeft
	newest := func(pages span) int64 { return pick(left, pages.head, pages.tail) }
	var length int64
	pages := op.span()
	if !pages.isEmpty() {
		length = integer(op.one(name+"X", op.part(decimal(newest(pages))), item))
	}
	if length == 0 {
		op.keepingExpiry(func() {
			if pages = op.span(); pages.isEmpty() {
				pages = span{}
			}
			op.write(nil, Command{"HSET", manifest, "head", pages.head, "tail", pages.tail})
			length = sum(op.write(nil, Command{name, decimal(newest(pages)), item}))
		})
	}
	turn := func() {
		if now := op.span(); !now.isEmpty() && newest(now) == newest(pages) {
			op.write(nil, Command{"HSET", manifest, pick(left, "head", "tail"), pick(left, now.head-1, now.tail+1)})
		}
	}
	if length >= op.plan.PageSize { // the item is in; if the page cannot be turned now, the next push turns it
		_ = try(func() { op.keepingExpiry(turn) })
	}
}

// A String's writes keep the key's expiry. A property's value is JSON text.
type String struct{ Key }

func (s String) Get() (value string, found bool, err error) {
	defer catch(&err)
	op := s.begin()
	if op.readsSource() {
		return optional(op.one("GET", op.source))
	}
	read := func() { value, found = op.assemble() }
	if err = try(read); err == ErrPartMissing { // a writer may be half way
		err = try(func() { op.lock("", read) })
	}
	return value, found, err
}

func (s String) Set(value string) (err error) {
	defer catch(&err)
	if s.facade.plan.Strategy == "chunks" {
		s.begin().setChunks(value)
		return nil
	}
	properties := s.parse(value)
	op := s.begin()
	if op.readsSource() {
		op.lock("", func() { op.one("SET", op.source, value, "KEEPTTL") })
		return nil
	}
	op.keepingExpiry(func() {
		if op.plan.Strategy == "json-hash" {
			sets := mapped(properties, func(p pair) Command { return Command{"HSET", "fields", p.name, p.value} })
			op.write(nil, joined([]Command{{"UNLINK", "fields"}}, sets)...)
			return
		}
		old, kept := op.labels(), map[string]bool{}
		var places []Command
		for place, property := range properties {
			places, kept[property.name] = append(places, Command{"HSET", manifest, property.name, place}), true
		}
		op.write(nil, places...)
		op.write(nil, mapped(properties, func(p pair) Command { return Command{"SET", p.name, p.value} })...)
		op.dropProperties(filtered(old, func(name string) bool { return !kept[name] })...)
	})
	return nil
}

func (s String) GetProperty(name string) (value string, found bool, err error) {
	defer catch(&err)
	s.property(name, "0")
	op := s.begin()
	if op.readsSource() {
		properties, at := s.findInSource(op, name)
		if at < len(properties) {
			return properties[at].value, true, nil
		}
		return "", false, nil
	}
	if op.plan.Strategy == "json-hash" {
		return optional(op.one("HGET", op.part("fields"), name))
	}
	return optional(op.one("GET", op.part(name)))
}

func (s String) SetProperty(name, value string) (err error) {
	defer catch(&err)
	property := s.property(name, value)
	if op := s.begin(); op.readsSource() {
		s.editSource(op, name, property)
	} else if op.plan.Strategy == "json-hash" {
		op.write(nil, Command{"HSET", "fields", name, property.value})
	} else if op.one("SET", op.part(name), property.value, "XX", "KEEPTTL") == nil {
		op.keepingExpiry(func() {
			var place int64
			for _, taken := range op.one("HVALS", op.part(manifest)).([]any) {
				place = pick(integer(taken) >= place, integer(taken)+1, place)
			}
			op.write(nil, Command{"HSETNX", manifest, name, place})
			op.write(nil, Command{"SET", name, property.value})
		})
	}
	return nil
}

func (s String) DeleteProperty(name string) (err error) {
	defer catch(&err)
	s.property(name, "0")
	if op := s.begin(); op.readsSource() {
		s.editSource(op, name)
	} else if op.plan.Strategy == "json-hash" {
		op.one("HDEL", op.part("fields"), name)
	} else {
		op.lock("", func() { op.dropProperties(name) })
	}
	return nil
}

func (s String) parse(object string) []pair {
	properties := splitObject(object)
	for _, property := range properties {
		require(s.facade.plan.Strategy != "json-keys" || property.name != manifest, "a property cannot be called "+manifest)
	}
	return properties
}

func (s String) property(name, value string) pair {
	require(s.facade.plan.Strategy != "chunks", "this plan is not for a JSON object")
	properties := s.parse(joinObject([]pair{{name, value}}))
	require(len(properties) == 1, "this is not one JSON value")
	return properties[0]
}

// The place is past the end if there is no such property.
func (s String) findInSource(op *operation, name string) (properties []pair, at int) {
	if object := text(op.one("GET", op.source)); object != "" {
		properties = s.parse(object)
	}
	for at < len(properties) && properties[at].name != name {
		at++
	}
	return properties, at
}

func (s String) editSource(op *operation, name string, replacement ...pair) {
	op.lock("", func() {
		properties, at := s.findInSource(op, name)
		if isThere := at < len(properties); isThere || len(replacement) > 0 {
			edited := joined(properties[:at], replacement, properties[pick(isThere, at+1, at):])
			op.one("SET", op.source, joinObject(edited), "KEEPTTL")
		}
	})
}

func (op *operation) dropProperties(names ...string) {
	op.each("UNLINK", op.parts(names))
	op.send(false, mapped(names, func(name string) Command { return Command{"HDEL", op.part(manifest), name} })...)
}

func (op *operation) assemble() (value string, found bool) {
	if op.plan.Strategy == "chunks" {
		chunks := op.one("HMGET", op.part(manifest), "head", "tail").([]any)
		if chunks[0] == nil {
			return "", false
		}
		return strings.Join(op.getAll(span{integer(chunks[0]), integer(chunks[1])}.labels()), ""), true
	}
	isHash := op.plan.Strategy == "json-hash"
	properties := pairs(op.one("HGETALL", op.part(pick(isHash, "fields", manifest))))
	if isHash {
		sort.Slice(properties, func(a, b int) bool { return properties[a].name < properties[b].name })
	} else {
		sort.Slice(properties, func(a, b int) bool { return integer(properties[a].value) < integer(properties[b].value) })
		for at, value := range op.getAll(mapped(properties, func(p pair) string { return p.name })) {
			properties[at].value = value
		}
	}
	return pick(len(properties) > 0, joinObject(properties), ""), len(properties) > 0
}

func (op *operation) getAll(labels []string) []string {
	return mapped(op.each("GET", op.parts(labels)), func(reply any) string {
		if reply == nil {
			panic(failure{ErrPartMissing})
		}
		return text(reply)
	})
}

func (op *operation) setChunks(value string) {
	if op.readsSource() {
		op.one("SET", op.source, value, "KEEPTTL")
		return
	}
	op.keepingExpiry(func() {
		old := op.span()
		// No number is used twice, even after a deletion, so a reader never mixes two values.
		head := pick(old.isEmpty(), op.lockedAtMs, old.tail+1)
		next := head
		var chunks []Command
		for rest := value; rest != "" || next == head; next++ {
			size := pick(int64(len(rest)) > op.plan.ChunkBytes, int(op.plan.ChunkBytes), len(rest))
			chunks, rest = append(chunks, Command{"SET", decimal(next), rest[:size]}), rest[size:]
		}
		op.write(nil, chunks...)
		op.write(nil, Command{"HSET", manifest, "head", head, "tail", next - 1, "bytes", len(value)})
		op.each("UNLINK", op.parts(old.labels()))
	})
}

func text(reply any) string {
	if bytes, isBytes := reply.([]byte); isBytes {
		return string(bytes)
	}
	value, _ := reply.(string)
	return value
}

func texts(reply any) []string                 { return mapped(reply.([]any), text) }
func optional(reply any) (string, bool, error) { return text(reply), reply != nil, nil }
func decimal(value int64) string               { return strconv.FormatInt(value, 10) }

func integer(reply any) int64 {
	if value, isInteger := reply.(int64); isInteger {
		return value
	}
	return must(strconv.ParseInt(text(reply), 10, 64))
}

func float(reply any) float64 {
	if reply == nil {
		return 0
	}
	return must(strconv.ParseFloat(text(reply), 64))
}

func sum(replies []any) (total int64) {
	for _, reply := range replies {
		total += integer(reply)
	}
	return total
}

type pair struct{ name, value string }

func pairs(replies ...any) (all []pair) {
	for words := joined(mapped(replies, texts)...); len(words) > 0; words = words[2:] {
		all = append(all, pair{words[0], words[1]})
	}
	return all
}

func number(score float64) string {
	require(!math.IsNaN(score), "a score must be a number")
	return strings.ToLower(strconv.FormatFloat(score, 'g', -1, 64))
}

func milliseconds(timeReply any) int64 {
	now := texts(timeReply)
	return integer(now[0])*1000 + integer(now[1])/1000
}

func forEach(name string, keys []string, args ...any) []Command {
	return mapped(keys, func(key string) Command { return append(Command{name, key}, args...) })
}

func listing(label string) Command { return Command{"HSET", manifest, label, 1} }

func expiring(keys []string, atMs int64) []Command {
	if atMs == noExpiry {
		return forEach("PERSIST", keys)
	}
	return forEach("PEXPIREAT", keys, atMs)
}

func merged(replies []any, limit int, highestFirst bool) (all []Scored) {
	seen := map[string]bool{}
	for _, entry := range pairs(replies...) {
		if !seen[entry.name] {
			all, seen[entry.name] = append(all, Scored{entry.name, float(entry.value)}), true
		}
	}
	sort.Slice(all, func(a, b int) bool {
		return pick(all[a].Score == all[b].Score, all[a].Member < all[b].Member, all[a].Score < all[b].Score)
	})
	return reversedIf(highestFirst, all)[:pick(limit >= 0 && limit < len(all), limit, len(all))]
}

func javaHash(element string) (code int32) {
	runes := []rune(element)
	if !utf8.ValidString(element) {
		runes = mapped([]byte(element), func(b byte) rune { return rune(b) })
	}
	for _, unit := range utf16.Encode(runes) {
		code = code*31 + int32(unit)
	}
	return code
}

func matches(pattern, name string) bool {
	pieces := strings.Split(pattern, "*")
	if len(pieces) == 1 || !strings.HasPrefix(name, pieces[0]) {
		return pattern == name
	}
	name = name[len(pieces[0]):]
	for _, piece := range pieces[1 : len(pieces)-1] {
		var found bool
		if _, name, found = strings.Cut(name, piece); !found {
			return false
		}
	}
	return strings.HasSuffix(name, pieces[len(pieces)-1])
}

// Each property's decoded name, and its value as it was written.
func splitObject(object string) (properties []pair) {
	decoder := json.NewDecoder(strings.NewReader(object))
	require(utf8.ValidString(object) && json.Valid([]byte(object)) && must(decoder.Token()) == json.Delim('{'),
		"this is not a JSON object")
	places := map[string]int{}
	for decoder.More() {
		name := must(decoder.Token()).(string)
		var value json.RawMessage
		must(0, decoder.Decode(&value))
		if _, isKnown := places[name]; !isKnown {
			places[name] = len(properties)
			properties = append(properties, pair{name: name})
		}
		properties[places[name]].value = string(value)
	}
	return properties
}

var needsEscape = regexp.MustCompile(`["\\\x00-\x1f]`)

func joinObject(properties []pair) string {
	escape := func(found string) string { return fmt.Sprintf(`\u%04x`, found[0]) }
	return "{" + strings.Join(mapped(properties, func(p pair) string {
		return `"` + needsEscape.ReplaceAllStringFunc(p.name, escape) + `":` + p.value
	}), ",") + "}"
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func among(word string, words ...string) bool {
	for _, other := range words {
		if word == other {
			return true
		}
	}
	return false
}

func mapped[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for at, item := range items {
		converted[at] = convert(item)
	}
	return converted
}

func filtered[T any](items []T, keeps func(T) bool) (kept []T) {
	for _, item := range items {
		if keeps(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func joined[T any](lists ...[]T) (all []T) {
	for _, list := range lists {
		all = append(all, list...)
	}
	return all
}

func reversedIf[T any](condition bool, items []T) []T {
	for a, b := 0, len(items)-1; condition && a < b; a, b = a+1, b-1 {
		items[a], items[b] = items[b], items[a]
	}
	return items
}
