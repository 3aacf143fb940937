package rpc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"runtime/debug"
	"time"

	"connectrpc.com/connect"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
	"github.com/hongyan-sms/hongyan/internal/lib/trace"
)

// defaultCallTimeout bounds a call whose caller has set no deadline. Freezing millions of customers is the slowest of those.
const defaultCallTimeout = 2 * time.Minute

// payload holds arguments or results that are already encoded, because Connect's message types must be known at compile time.
type payload struct{ content []byte }

type payloadCodec struct{}

func (payloadCodec) Name() string                        { return "gob" }
func (payloadCodec) Marshal(message any) ([]byte, error) { return message.(*payload).content, nil }
func (payloadCodec) Unmarshal(content []byte, message any) error {
	message.(*payload).content = bytes.Clone(content)
	return nil
}

func (m *Mesh) call(ctx context.Context, p procedure, arguments []reflect.Value) (results []reflect.Value, err error) {
	ctx, end := trace.Start(ctx, "call "+p.service+" "+p.name)
	defer func() { end(err) }()
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, defaultCallTimeout)
		defer cancel()
	}
	packed, err := p.in.encode(arguments, nil)
	if err != nil {
		return p.out.zeros(), err
	}
	request := connect.NewRequest(packed)
	request.Header().Set(serviceHeader, p.service)
	request.Header().Set(merchantHeader, merchantOf(arguments))
	request.Header().Set("traceparent", trace.Parent(ctx))
	client := connect.NewClient[payload, payload](&http.Client{Transport: m.balancer}, p.url(),
		connect.WithCodec(payloadCodec{}), connect.WithAcceptCompression("gzip", nil, nil))
	response, err := client.CallUnary(ctx, request)
	if err == nil {
		return p.out.decode(response.Msg)
	}
	if outage, ok := errors.AsType[*problem.Outage](err); ok {
		return p.out.zeros(), outage
	}
	return p.out.zeros(), fmt.Errorf("call %s of %s: %w", p.name, p.service, err)
}

func (m *Mesh) handler(p procedure, invoke func([]reflect.Value) []reflect.Value) http.Handler {
	serve := func(ctx context.Context, request *connect.Request[payload]) (*connect.Response[payload], error) {
		arguments, err := p.in.decode(request.Msg)
		if err != nil {
			return nil, connect.NewError(connect.CodeInvalidArgument, err)
		}
		began := time.Now()
		ctx, end := trace.Start(trace.Resume(ctx, request.Header().Get("traceparent")), "answer "+p.service+" "+p.name)
		results := invoke(append([]reflect.Value{reflect.ValueOf(ctx)}, arguments...))
		failure, _ := results[len(p.out)].Interface().(error)
		end(failure)
		m.deps.Log.DebugContext(ctx, "call", "service", p.service, "procedure", p.name, "merchant", request.Header().Get(merchantHeader),
			"failed", failure != nil, "ms", time.Since(began).Milliseconds())
		packed, err := p.out.encode(results[:len(p.out)], failure)
		return connect.NewResponse(packed), err
	}
	// Without this, a panic would break the stream, and the caller would repeat the call on every other node.
	recovered := func(_ context.Context, _ connect.Spec, _ http.Header, cause any) error {
		return fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { // The handler is made per call, since a standalone node never needs it.
		connect.NewUnaryHandler(p.path, serve, connect.WithCodec(payloadCodec{}), connect.WithRecover(recovered)).ServeHTTP(w, r)
	})
}
