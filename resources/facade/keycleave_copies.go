// Keycleave's runtime for copies of a hot key. The same for every job.
//
// The key stays the truth. A copy is read only while the stamp beside it lives, which is for StaleMs from before the key
// was read. So no read is older than that, even if a writer dies half way or knows nothing of the copies.

package keycleave

import (
	"context"
	"fmt"
	"math/rand"
	"sync"
	"time"
)

// A CopiesClient's replies are nil, int64, []byte or string, or []any of them, as in RESP2.
// It fails on an error reply, and never sends a command twice.
type CopiesClient interface {
	// Each command has one key, its second word. The keys may be in different slots.
	Pipeline(ctx context.Context, commands [][]any) ([]any, error)
	// Runs them in MULTI and EXEC, on the node that holds the first command's key.
	Transaction(ctx context.Context, commands [][]any) ([]any, error)
}

type CopiesPlan struct {
	Key, Marker, Job string
	StaleMs          int64
	Copies           []string
}

// Copies stands for one hot key. Goroutines may share it.
type Copies struct {
	plan   CopiesPlan
	client CopiesClient
	mutex  sync.Mutex
	inUse  bool
	asked  time.Time
}

// How to write all of a key, how to measure it, and how to read it.
var copiedTypes = map[string][]any{
	"string": {"SET", "STRLEN", "GET"},
	"hash":   {"HSET", "HLEN", "HGETALL"},
	"list":   {"RPUSH", "LLEN", "LRANGE", "0", "-1"},
	"set":    {"SADD", "SCARD", "SMEMBERS"},
	"zset":   {"ZADD", "ZCARD", "ZRANGE", "0", "-1", "WITHSCORES"},
}

func NewCopies(plan CopiesPlan, client CopiesClient) *Copies {
	return &Copies{plan: plan, client: client}
}

// Read runs a command that only reads on any one copy, or else on the key. Do not use it to scan.
func (c *Copies) Read(ctx context.Context, command string, arguments ...any) (any, error) {
	if inUse, asked := c.marker(ctx); inUse {
		name := c.plan.Copies[rand.Intn(len(c.plan.Copies))]
		replies, err := c.client.Pipeline(ctx,
			[][]any{{"EXISTS", name + ":fresh", name}, append([]any{command, name}, arguments...)})
		if err == nil && replies[0] == int64(2) {
			return replies[1], nil
		}
		// After a failure, the key can still answer.
		if lock, _ := c.call(ctx, "SET", name+":lock", "1", "NX", "PX", fmt.Sprint(c.plan.StaleMs/2)); lock != nil {
			_ = c.refresh(ctx, []string{name}, asked)
		}
	}
	return c.call(ctx, append([]any{command, c.plan.Key}, arguments...)...)
}

// Write runs a command on the key, and then refreshes every copy.
func (c *Copies) Write(ctx context.Context, command string, arguments ...any) (any, error) {
	reply, err := c.call(ctx, append([]any{command, c.plan.Key}, arguments...)...)
	if inUse, asked := c.marker(ctx); inUse && err == nil {
		_ = c.refresh(ctx, c.plan.Copies, asked) // the write is made, and a copy that missed it stops being read
	}
	return reply, err
}

func (c *Copies) call(ctx context.Context, command ...any) (any, error) {
	replies, err := c.client.Pipeline(ctx, [][]any{command})
	if err != nil {
		return nil, err
	}
	return replies[0], nil
}

func (c *Copies) msLeft(start time.Time) int64 {
	return c.plan.StaleMs - 1 - time.Since(start).Milliseconds()
}

// Whether the copies are in use, and when that was asked.
func (c *Copies) marker(ctx context.Context) (bool, time.Time) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.msLeft(c.asked) < c.plan.StaleMs/2 {
		c.asked = time.Now()
		job, _ := c.call(ctx, "HGET", c.plan.Marker, "copies")
		c.inUse = fmt.Sprintf("%s", job) == c.plan.Job
	}
	return c.inUse, c.asked
}

func (c *Copies) refresh(ctx context.Context, copies []string, asked time.Time) error {
	key, start := c.plan.Key, time.Now()
	kind, err := c.call(ctx, "TYPE", key)
	if err != nil {
		return err
	}
	way, isKnown := copiedTypes[fmt.Sprintf("%s", kind)]
	if !isKnown {
		way = copiedTypes["string"]
	}
	// A key that has outgrown its copies is not read whole, and answers for itself.
	replies := []any{nil, nil}
	length, err := c.call(ctx, way[1], key)
	if size, _ := length.(int64); err == nil && (size <= 5000 || way[0] == "SET" && size <= 1<<20) {
		replies, err = c.client.Transaction(ctx, [][]any{{"PTTL", key}, append([]any{way[2], key}, way[3:]...)})
	}
	if err != nil {
		return err
	}
	words, isList := replies[1].([]any)
	if !isList && replies[1] != nil {
		words = replies[1:]
	}
	for i := 0; way[0] == "ZADD" && i+1 < len(words); i += 2 {
		words[i], words[i+1] = words[i+1], words[i]
	}
	for _, name := range copies {
		left := c.msLeft(start)
		if c.msLeft(asked) <= 0 { // the job may be removing the copies
			return nil
		}
		commands := [][]any{{"DEL", name, name + ":fresh"}}
		if len(words) > 0 {
			commands = append(commands, append([]any{way[0], name}, words...),
				[]any{"SET", name + ":fresh", "1", "PX", fmt.Sprint(left)})
			if ttl, _ := replies[0].(int64); ttl >= 0 {
				commands = append(commands, []any{"PEXPIRE", name, fmt.Sprint(ttl)})
			}
		}
		if _, err := c.client.Transaction(ctx, commands); err != nil {
			return err
		}
	}
	return nil
}
