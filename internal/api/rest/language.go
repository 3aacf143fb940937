package rest

import (
	"cmp"
	"context"
	"net/http"

	"golang.org/x/text/language"

	"github.com/hongyan-sms/hongyan/internal/lib/problem"
)

var languages = language.NewMatcher([]language.Tag{language.English, language.SimplifiedChinese, language.TraditionalChinese})

// preferences decide how the messages in a response are worded.
type preferences struct {
	// languages is a list in the format of Accept-Language.
	languages string
	// fromConsole is set for the console, which shows messages to a person as they are.
	fromConsole bool
}

type preferencesKey struct{}

// withPreferences takes the language from the query first, since a link to a download cannot set a header.
func withPreferences(ctx context.Context, r *http.Request) context.Context {
	hasLogin := len(r.CookiesNamed(loginCookieName)) > 0
	hasCSRFHeader := r.Header.Values(csrfHeader) != nil
	return context.WithValue(ctx, preferencesKey{}, preferences{
		languages:   cmp.Or(r.URL.Query().Get("language"), r.Header.Get("Accept-Language")),
		fromConsole: r.Header.Get("Authorization") == "" && (hasLogin || hasCSRFHeader),
	})
}

func preferencesOf(ctx context.Context) preferences {
	found, _ := ctx.Value(preferencesKey{}).(preferences)
	return found
}

// LanguageOf returns the language that the request asks for.
func LanguageOf(ctx context.Context) problem.Language {
	if _, index := language.MatchStrings(languages, preferencesOf(ctx).languages); index > 0 {
		return problem.Chinese
	}
	return problem.English
}

// detailOf returns a problem's message in the request's language. A program also gets the field's name and the hint.
func detailOf(ctx context.Context, cause *problem.Problem) string {
	if preferencesOf(ctx).fromConsole {
		return cause.Message(LanguageOf(ctx))
	}
	return cause.ForPrograms(LanguageOf(ctx))
}
