package segment

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/field"
	"github.com/hongyan-sms/hongyan/internal/ident"
	"github.com/hongyan-sms/hongyan/internal/ruletree"
)

// Converter returns what turns a merchant's rules into trees and back, for the attributes that it has now.
func (s *Segments) Converter(ctx context.Context, merchant ident.Merchant) (ruletree.Converter, error) {
	scope, err := s.readScope(ctx, s.db, merchant)
	return scope.converter(), err
}

func (s scope) converter() ruletree.Converter {
	names := make(map[string]string, len(s.attributes))
	for _, attribute := range s.attributes {
		names[field.Key(attribute.Name)] = attribute.Name
	}
	return ruletree.Converter{Scope: s.Scope, Names: names}
}
