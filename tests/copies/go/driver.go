// Runs each line of standard input, "read" or "write" and a command, through the generated code.
package main

import (
	"bufio"
	"context"
	"fmt"
	"keycleave"
	"os"
	"strings"

	"github.com/gomodule/redigo/redis"
)

func text(reply any) string {
	switch value := reply.(type) {
	case nil:
		return "nil"
	case []byte:
		return string(value)
	case []any:
		var words []string
		for _, each := range value {
			words = append(words, text(each))
		}
		return strings.Join(words, ",")
	}
	return fmt.Sprint(reply)
}

func main() {
	dial := func() (redis.Conn, error) { return redis.Dial("tcp", "127.0.0.1:"+os.Args[1]) }
	client := Redigo{&redis.Pool{Dial: dial, MaxIdle: 1}}
	keys := map[string]*keycleave.Copies{}
	for index, plan := range keycleave.CopiesJOB() {
		keys[fmt.Sprint(index)] = keycleave.NewCopies(plan, client)
	}
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		words := strings.Fields(input.Text())
		run := keys[words[0]].Read
		if words[1] == "write" {
			run = keys[words[0]].Write
		}
		var arguments []any
		for _, word := range words[3:] {
			arguments = append(arguments, word)
		}
		reply, err := run(context.Background(), words[2], arguments...)
		if err != nil {
			panic(err)
		}
		fmt.Println(text(reply))
	}
}
