package rpc

import (
	"context"
	"fmt"
	"reflect"
	"sync"
)

// Link returns calls to a service that work wherever it runs. T is a function, or a struct of functions and of such
// structs. Each takes a context and plain values, returns plain values and an error, and must be safe to repeat.
//
// On a node that hosts the service, the calls go straight to what local returns, and other nodes can make them too. Local
// runs once, at the first call, so services can be linked to one another before any is made. Every node must link
// before it serves.
//
// A procedure's path is made of the service, name, and the tag `rpc:"Name"` of each field on the way to the function, so
// renaming a field changes nothing on the wire. Link panics if a field has no such tag, or if a path is taken.
func Link[T any](m *Mesh, service, name string, local func() T) T {
	var linked T
	implementation := sync.OnceValue(func() reflect.Value { return reflect.ValueOf(local()) })
	m.link(service, name, reflect.ValueOf(&linked).Elem(), implementation)
	return linked
}

func (m *Mesh) link(service, name string, target reflect.Value, implementation func() reflect.Value) {
	if target.Kind() == reflect.Struct {
		for i := range target.NumField() {
			field := target.Type().Field(i)
			tag := field.Tag.Get("rpc")
			if tag == "" {
				panic(fmt.Sprintf("link %s of %s: the field %s has no rpc tag", name, service, field.Name))
			}
			m.link(service, name+"."+tag, target.Field(i), func() reflect.Value { return implementation().Field(i) })
		}
		return
	}
	p, err := newProcedure(service, name, target.Type())
	if err != nil {
		panic(fmt.Sprintf("link %s of %s: %v", name, service, err))
	}
	if _, taken := m.procedures[p.path]; taken {
		panic(fmt.Sprintf("link %s of %s: another procedure has the same path", name, service))
	}
	if !m.deps.Hosts(service) {
		m.procedures[p.path] = nil
		target.Set(reflect.MakeFunc(target.Type(), func(in []reflect.Value) []reflect.Value {
			out, err := m.call(in[0].Interface().(context.Context), p, in[1:])
			return append(out, reflect.ValueOf(&err).Elem())
		}))
		return
	}
	invoke := func(in []reflect.Value) []reflect.Value {
		if target.Type().IsVariadic() {
			return implementation().CallSlice(in)
		}
		return implementation().Call(in)
	}
	target.Set(reflect.MakeFunc(target.Type(), invoke))
	m.procedures[p.path] = m.handler(p, invoke)
}
