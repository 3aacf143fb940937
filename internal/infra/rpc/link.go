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
// On a node that hosts the service they are local's own, and are offered to other nodes too. Local is asked once, at the
// first call, so services can be linked to one another before any is made. Every node must link before it serves.
//
// The names, and the order of the values, are what releases have in common on the wire: add, and do not change.
func Link[T any](m *Mesh, service, name string, local func() T) T {
	var linked T
	implementation := sync.OnceValue(func() reflect.Value { return reflect.ValueOf(local()) })
	m.link(service, name, reflect.ValueOf(&linked).Elem(), implementation)
	return linked
}

func (m *Mesh) link(service, name string, slot reflect.Value, implementation func() reflect.Value) {
	if slot.Kind() == reflect.Struct {
		for i := range slot.NumField() {
			m.link(service, name+"."+slot.Type().Field(i).Name, slot.Field(i), func() reflect.Value { return implementation().Field(i) })
		}
		return
	}
	p, err := describe(service, name, slot.Type())
	if err != nil {
		panic(fmt.Sprintf("link %s of %s: %v", name, service, err))
	}
	if !m.deps.Hosts(service) {
		slot.Set(reflect.MakeFunc(slot.Type(), func(in []reflect.Value) []reflect.Value {
			out, err := m.call(in[0].Interface().(context.Context), p, in[1:])
			return append(out, reflect.ValueOf(&err).Elem())
		}))
		return
	}
	invoke := func(in []reflect.Value) []reflect.Value {
		if slot.Type().IsVariadic() {
			return implementation().CallSlice(in)
		}
		return implementation().Call(in)
	}
	slot.Set(reflect.MakeFunc(slot.Type(), invoke))
	m.procedures[p.path] = m.handler(p, invoke)
}
