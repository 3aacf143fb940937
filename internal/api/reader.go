package api

import (
	"cmp"
	"context"
	"net/http"

	"golang.org/x/text/language"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var languages = language.NewMatcher([]language.Tag{language.English, language.SimplifiedChinese, language.TraditionalChinese})

// reader is who reads an answer.
type reader struct {
	// wanted is a list of languages, as in Accept-Language.
	wanted string
	// person is set for the console, which shows what it is told.
	person bool
}

type readerKey struct{}

// withReader takes the language from the query first, since a link to a download cannot set a header.
func withReader(ctx context.Context, r *http.Request) context.Context {
	_, noLogin := r.Cookie(loginCookie)
	return context.WithValue(ctx, readerKey{}, reader{
		wanted: cmp.Or(r.URL.Query().Get("language"), r.Header.Get("Accept-Language")),
		person: r.Header.Get("Authorization") == "" && (noLogin == nil || r.Header.Values(csrfHeader) != nil),
	})
}

// languageOf returns the language that the request asks for.
func languageOf(ctx context.Context) problem.Language {
	by, _ := ctx.Value(readerKey{}).(reader)
	if _, index := language.MatchStrings(languages, by.wanted); index > 0 {
		return problem.Chinese
	}
	return problem.English
}

// detailOf words a problem for whoever made the request.
func detailOf(ctx context.Context, cause *problem.Problem) string {
	if by, _ := ctx.Value(readerKey{}).(reader); by.person {
		return cause.Message(languageOf(ctx))
	}
	return cause.ForPrograms(languageOf(ctx))
}
