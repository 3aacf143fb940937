package smsapitest

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/provider"
	"github.com/hongyan-sms/hongyan/internal/provider/smsapi"
)

// CheckInbound checks what a CallbackReader made of arbitrary bytes against the rules of package provider.
func CheckInbound(t *testing.T, inbound provider.Inbound, err error) {
	if err != nil {
		require.ErrorIs(t, err, provider.ErrMalformed)
	}
	for _, receipt := range inbound.Receipts {
		require.NotEmpty(t, receipt.ID+receipt.Reference)
		require.LessOrEqual(t, len(receipt.Code), provider.MaxCodeLength)
		require.NotRegexp(t, `\s|\d{7}`, receipt.Code)
		require.False(t, receipt.Delivered && receipt.Fault != "")
	}
	for _, reply := range inbound.Replies {
		require.True(t, smsapi.IsRecipient(reply.From), reply.From)
	}
}

// LongCatalogue has n signatures and n mainland templates, in every state of review.
func LongCatalogue(n int, wording string) (catalogue provider.Catalogue) {
	for i := range n {
		state, reason := []provider.Review{provider.Passed, provider.InReview, provider.Declined}[i%3], []string{"", "", "资质不符"}[i%3]
		catalogue.Signatures = append(catalogue.Signatures, provider.FiledSignature{Name: fmt.Sprint("鸿雁", i), State: state, Reason: reason})
		catalogue.Templates = append(catalogue.Templates,
			provider.FiledTemplate{Code: fmt.Sprint(1000 + i), Name: fmt.Sprint("模板", i), Wording: wording, State: state, Reason: reason})
	}
	return catalogue
}
