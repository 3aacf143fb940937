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

// procedure is one function, as it goes on the wire.
type procedure struct {
	service, name, path string
	in, out             tuple
}

func describe(service, name string, function reflect.Type) (procedure, error) {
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

// requirePlain refuses what gob would drop in silence, on a node alone too, so that no test has to find it.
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

// tuple is a function's arguments or results. They travel as the fields of a struct, of which gob lets either end lack some.
type tuple []reflect.Type

// blank returns that struct, with one more field at its end for the fault.
func (t tuple) blank() reflect.Value {
	fields := make([]reflect.StructField, 0, len(t)+1)
	for i, value := range t {
		fields = append(fields, reflect.StructField{Name: fmt.Sprintf("V%d", i), Type: value})
	}
	return reflect.New(reflect.StructOf(append(fields, reflect.StructField{Name: "Fault", Type: reflect.TypeFor[fault]()}))).Elem()
}

func (t tuple) encode(values []reflect.Value, failure error) (*parcel, error) {
	packed := t.blank()
	for i, value := range append(slices.Clip(values), reflect.ValueOf(faultOf(failure))) {
		packed.Field(i).Set(value)
	}
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).EncodeValue(packed)
	return &parcel{encoded.Bytes()}, err
}

// decode returns the values even with an error: the one that came with them, or its own.
func (t tuple) decode(p *parcel) ([]reflect.Value, error) {
	packed := t.blank()
	if err := gob.NewDecoder(bytes.NewReader(p.content)).DecodeValue(packed); err != nil {
		return t.zeros(), err
	}
	values := make([]reflect.Value, len(t))
	for i := range t {
		values[i] = packed.Field(i)
	}
	return values, packed.Field(len(t)).Interface().(fault).err()
}

func (t tuple) zeros() []reflect.Value {
	values := make([]reflect.Value, len(t))
	for i, value := range t {
		values[i] = reflect.Zero(value)
	}
	return values
}

// merchantOf finds whose call it is in its first argument, or in a field of that. It returns "" for the platform's.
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
