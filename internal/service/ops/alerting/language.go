package alerting

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

// LanguageByRegion returns a function for Deps.Language. It chooses Chinese for a merchant in mainland China, and English
// for other merchants and for the operator.
func LanguageByRegion(regionOf func(context.Context, ident.Merchant) (string, error)) func(context.Context, ident.Merchant) (problem.Language, error) {
	return func(ctx context.Context, merchant ident.Merchant) (problem.Language, error) {
		if merchant == Operator {
			return problem.English, nil
		}
		region, err := regionOf(ctx, merchant)
		if region == "CN" {
			return problem.Chinese, nil
		}
		return problem.English, err
	}
}
