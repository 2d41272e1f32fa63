// Runs the lines on its input through the generated code. tests/facade/driver.h describes them.
package main

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"
	"keycleave"
)

// Filled by a file that the test writes.
var plans = map[string]func() keycleave.Plan{}

var ctx = context.Background()

// One server, or a cluster in which it finds a key's node by asking each.
type nodes struct {
	all   []Redigo
	trips int
}

func connect(ports string) *nodes {
	connected := &nodes{}
	for _, port := range strings.Split(ports, ",") {
		address := "127.0.0.1:" + port
		dial := func() (redis.Conn, error) { return redis.Dial("tcp", address) }
		connected.all = append(connected.all, Redigo{&redis.Pool{MaxIdle: 1, Dial: dial}})
	}
	return connected
}

func (n *nodes) nodeOf(command []any) Redigo {
	for _, node := range n.all[1:] {
		if _, err := node.Pipeline(ctx, [][]any{{"EXISTS", command[1]}}); err == nil {
			return node
		}
	}
	return n.all[0]
}

func (n *nodes) Pipeline(ctx context.Context, commands [][]any) (replies []any, err error) {
	if n.trips++; len(n.all) == 1 {
		return n.all[0].Pipeline(ctx, commands)
	}
	for _, command := range commands {
		reply, err := n.nodeOf(command).Pipeline(ctx, [][]any{command})
		if err != nil {
			return nil, err
		}
		replies = append(replies, reply...)
	}
	return replies, nil
}

func (n *nodes) Transaction(ctx context.Context, commands [][]any) ([]any, error) {
	n.trips++
	return n.nodeOf(commands[0]).Transaction(ctx, commands)
}

type answer struct {
	words []string
	err   error
}

func (out *answer) add(values ...any) bool {
	for _, value := range values {
		text := fmt.Sprint(value)
		if flag, isFlag := value.(bool); isFlag {
			text = map[bool]string{false: "0", true: "1"}[flag]
		}
		out.words = append(out.words, "x"+hex.EncodeToString([]byte(text)))
	}
	return true
}

func (out *answer) one(value any, err error) { out.optional(value, true, err) }

func (out *answer) optional(value any, found bool, err error) {
	if out.err = err; found {
		out.add(value)
	}
}

func (out *answer) scored(entries []keycleave.Scored, err error) {
	out.err = err
	for _, entry := range entries {
		out.add(entry.Member, entry.Score)
	}
}

func number(word string) float64 {
	value, _ := strconv.ParseFloat(word, 64)
	return value
}

func (out *answer) hash(key keycleave.Hash, operation string, a []string) {
	switch operation {
	case "get":
		out.optional(key.Get(a[0]))
	case "get_many":
		var values map[string]string
		values, out.err = key.GetMany(a...)
		for _, field := range a {
			if value, found := values[field]; found {
				out.add(value)
			} else {
				out.words = append(out.words, "nil")
			}
		}
	case "get_groups":
		var fields keycleave.Fields
		fields, out.err = key.GetGroups(a...)
		for field, value := range fields.Values {
			out.add(field, value)
		}
		for _, name := range fields.Missing {
			out.add("missing:" + name)
		}
	case "contains":
		out.one(key.Contains(a[0]))
	case "set":
		out.one(key.Set(a[0], a[1]))
	case "set_many":
		values := map[string]string{}
		for ; len(a) > 0; a = a[2:] {
			values[a[0]] = a[1]
		}
		out.one(key.SetMany(values))
	case "delete":
		out.one(key.Delete(a...))
	case "increment":
		out.one(key.Increment(a[0], int64(number(a[1]))))
	case "count":
		out.one(key.Count())
	case "scan":
		out.err = key.Scan(func(field, value string) bool { return out.add(field, value) })
	}
}

func (out *answer) set(key keycleave.Set, operation string, a []string) {
	switch operation {
	case "add":
		out.one(key.Add(a...))
	case "remove":
		out.one(key.Remove(a...))
	case "contains":
		out.one(key.Contains(a[0]))
	case "count":
		out.one(key.Count())
	case "scan":
		out.err = key.Scan(func(member string) bool { return out.add(member) })
	}
}

func (out *answer) sortedSet(key keycleave.SortedSet, operation string, a []string) {
	switch operation {
	case "add":
		out.err = key.Add(a[0], number(a[1]))
	case "increment":
		out.one(key.Increment(a[0], number(a[1])))
	case "remove":
		out.one(key.Remove(a[0]))
	case "score":
		out.optional(key.Score(a[0]))
	case "range_by_score":
		out.scored(key.RangeByScore(number(a[0]), number(a[1]), int(number(a[2]))))
	case "top":
		out.scored(key.Top(int(number(a[0]))))
	case "count":
		out.one(key.Count())
	case "scan":
		out.err = key.Scan(func(entry keycleave.Scored) bool { return out.add(entry.Member, entry.Score) })
	}
}

func (out *answer) list(key keycleave.List, operation string, a []string) {
	switch operation {
	case "push":
		out.err = key.Push(a[0])
	case "pop":
		out.optional(key.Pop())
	case "count":
		out.one(key.Count())
	case "items":
		var items []string
		items, out.err = key.Items(int64(number(a[0])), int64(number(a[1])))
		for _, item := range items {
			out.add(item)
		}
	}
}

func (out *answer) string(key keycleave.String, operation string, a []string) {
	switch operation {
	case "get":
		out.optional(key.Get())
	case "set":
		out.err = key.Set(a[0])
	case "get_property":
		out.optional(key.GetProperty(a[0]))
	case "set_property":
		out.err = key.SetProperty(a[0], a[1])
	case "delete_property":
		out.err = key.DeleteProperty(a[0])
	}
}

func (out *answer) run(facade *keycleave.Facade, plan keycleave.Plan, id, operation string, a []string) {
	var key keycleave.Key
	switch plan.Type {
	case "hash":
		key = facade.Hash(ctx, id).Key
		out.hash(keycleave.Hash{Key: key}, operation, a)
	case "set":
		key = facade.Set(ctx, id).Key
		out.set(keycleave.Set{Key: key}, operation, a)
	case "zset":
		key = facade.SortedSet(ctx, id).Key
		out.sortedSet(keycleave.SortedSet{Key: key}, operation, a)
	case "list":
		key = facade.List(ctx, id).Key
		out.list(keycleave.List{Key: key}, operation, a)
	case "string":
		key = facade.String(ctx, id).Key
		out.string(keycleave.String{Key: key}, operation, a)
	}
	switch operation {
	case "expire":
		out.err = key.Expire(time.Duration(number(a[0])) * time.Millisecond)
	case "persist":
		out.err = key.Persist()
	case "clear":
		out.err = key.Clear()
	case "label":
		out.add(plan.LabelFor(a[0], number(a[1])))
	}
}

func (out *answer) String() string {
	for name, kind := range map[string]error{"OutcomeUnknown": keycleave.ErrOutcomeUnknown,
		"MarkerLost": keycleave.ErrMarkerLost, "PartMissing": keycleave.ErrPartMissing, "Invalid": keycleave.ErrInvalid} {
		if errors.Is(out.err, kind) {
			return "!" + name
		}
	}
	if _, isReply := out.err.(redis.Error); isReply {
		return "!Server"
	} else if out.err != nil {
		panic(out.err)
	}
	return strings.Join(out.words, " ")
}

func main() {
	clients, facades := map[string]*nodes{}, map[string]*keycleave.Facade{}
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		words := strings.Fields(input.Text())
		plan, ports, handle, operation := plans[words[0]](), words[1], strings.Join(words[:3], " "), words[3]
		if clients[ports] == nil {
			clients[ports] = connect(ports)
		}
		if facades[handle] == nil {
			facades[handle] = keycleave.New(plan, clients[ports])
		}
		var args []string
		for _, word := range words[4:] {
			bytes, _ := hex.DecodeString(word[1:])
			args = append(args, string(bytes))
		}
		out := &answer{}
		if operation == "trips" {
			out.add(clients[ports].trips)
		}
		out.run(facades[handle], plan, args[0], operation, args[1:])
		fmt.Println(out)
	}
}
