package main

import (
	"context"

	"github.com/gomodule/redigo/redis"
)

type Redigo struct{ Pool *redis.Pool }

func (r Redigo) Pipeline(ctx context.Context, commands [][]any) ([]any, error) {
	conn, err := r.Pool.GetContext(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	for _, command := range commands {
		conn.Send(command[0].(string), command[1:]...) // Do reports a failure here too
	}
	return checked(conn.Do(""))
}

func (r Redigo) Transaction(ctx context.Context, commands [][]any) ([]any, error) {
	replies, err := r.Pipeline(ctx, append(append([][]any{{"MULTI"}}, commands...), []any{"EXEC"}))
	if err != nil {
		return nil, err
	}
	return checked(replies[len(replies)-1], nil)
}

func checked(reply any, err error) ([]any, error) {
	replies, err := redis.Values(reply, err)
	for _, each := range replies {
		if failure, isError := each.(redis.Error); isError {
			return nil, failure
		}
	}
	return replies, err
}
