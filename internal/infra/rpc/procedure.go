package rpc

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

var errSignature = errors.New("it must be a function that takes a context first and returns an error last")

// procedure describes one linked function: its path, and the types of its arguments and results.
type procedure struct {
	service, name, path string
	in, out             tuple
}

func newProcedure(service, name string, function reflect.Type) (procedure, error) {
	if function.Kind() != reflect.Func {
		return procedure{}, errSignature
	}
	in, out := slices.Collect(function.Ins()), slices.Collect(function.Outs())
	if len(in) == 0 || in[0] != reflect.TypeFor[context.Context]() || len(out) == 0 || out[len(out)-1] != reflect.TypeFor[error]() {
		return procedure{}, errSignature
	}
	p := procedure{service: service, name: name, path: "/hongyan.v1." + service + "/" + name, in: in[1:], out: out[:len(out)-1]}
	for _, value := range slices.Concat(p.in, p.out) {
		if err := requirePlain(value, map[reflect.Type]bool{}); err != nil {
			return p, err
		}
	}
	return p, nil
}

func (p procedure) url() string {
	return (&url.URL{Scheme: "https", Host: p.service, Path: p.path}).String()
}

// requirePlain refuses a type that gob would silently drop parts of. It runs on a standalone node too, so the mistake shows
// at the first start and not only in a cluster.
func requirePlain(t reflect.Type, seen map[reflect.Type]bool) (err error) {
	if seen[t] || t.Implements(reflect.TypeFor[gob.GobEncoder]()) {
		return nil
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Func, reflect.Chan, reflect.Interface:
		return fmt.Errorf("%s is not a plain value", t)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return requirePlain(t.Elem(), seen)
	case reflect.Map:
		return errors.Join(requirePlain(t.Key(), seen), requirePlain(t.Elem(), seen))
	case reflect.Struct:
		for field := range t.Fields() {
			if !field.IsExported() && field.Name != "_" {
				return fmt.Errorf("%s has the hidden field %s", t, field.Name)
			}
			err = errors.Join(err, requirePlain(field.Type, seen))
		}
	default:
	}
	return err
}

// tuple is a function's arguments or results. They travel as the fields of a struct, so that gob tolerates a field
// that one end lacks.
type tuple []reflect.Type

// newStruct returns a zero value of that struct, with one more field at its end for the error.
func (t tuple) newStruct() reflect.Value {
	fields := make([]reflect.StructField, 0, len(t)+1)
	for i, value := range t {
		fields = append(fields, reflect.StructField{Name: fmt.Sprintf("V%d", i), Type: value})
	}
	return reflect.New(reflect.StructOf(append(fields, reflect.StructField{Name: "Error", Type: reflect.TypeFor[wireError]()}))).Elem()
}

func (t tuple) encode(values []reflect.Value, failure error) (*payload, error) {
	packed := t.newStruct()
	for i, value := range append(slices.Clip(values), reflect.ValueOf(newWireError(failure))) {
		packed.Field(i).Set(value)
	}
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).EncodeValue(packed)
	return &payload{encoded.Bytes()}, err
}

// decode always returns a value for each type. The error is either the one that was sent with them, or a failure to decode.
func (t tuple) decode(p *payload) ([]reflect.Value, error) {
	packed := t.newStruct()
	if err := gob.NewDecoder(bytes.NewReader(p.content)).DecodeValue(packed); err != nil {
		return t.zeros(), err
	}
	values := make([]reflect.Value, len(t))
	for i := range t {
		values[i] = packed.Field(i)
	}
	return values, packed.Field(len(t)).Interface().(wireError).err()
}

func (t tuple) zeros() []reflect.Value {
	values := make([]reflect.Value, len(t))
	for i, value := range t {
		values[i] = reflect.Zero(value)
	}
	return values
}

// merchantOf returns the merchant that a call is about: its first argument, or that argument's field Merchant. It returns
// "" if there is none.
func merchantOf(arguments []reflect.Value) string {
	if len(arguments) == 0 {
		return ""
	}
	first := arguments[0]
	if first.Kind() == reflect.Struct {
		first = first.FieldByName("Merchant")
	}
	if first.IsValid() {
		if merchant, ok := first.Interface().(ident.Merchant); ok && merchant != 0 {
			return ident.ID(merchant).String()
		}
	}
	return ""
}
