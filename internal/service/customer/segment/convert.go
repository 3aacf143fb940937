package segment

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/domain/field"
	"github.com/hongyan-sms/hongyan/internal/domain/rule/tree"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// Converter returns a converter between rules and trees, for the merchant's current attributes.
func (s *Segments) Converter(ctx context.Context, merchant ident.Merchant) (tree.Converter, error) {
	scope, err := s.readScope(ctx, s.db, merchant)
	return scope.converter(), err
}

func (s scope) converter() tree.Converter {
	names := make(map[string]string, len(s.attributes))
	for _, attribute := range s.attributes {
		names[field.Key(attribute.Name)] = attribute.Name
	}
	return tree.Converter{Scope: s.Scope, Names: names}
}
