package api_test

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/domain/access"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
	"github.com/hongyan-sms/hongyan/internal/provider/httpgateway/gatewaytest"
	"github.com/hongyan-sms/hongyan/internal/testkit/apptest"
)

const (
	everyRole = "owner marketer finance viewer"
	public    = "public"
)

// allowedRoles says who may use each route. It is written independently of the scopes that the routes declare.
// The first pattern that matches decides.
var allowedRoles = []struct{ pattern, who string }{
	{`^POST /(session|applications|links/.*|callbacks/.*)$|^GET /(asset|export)-links/| /digest-links`, public},
	{` /admin/`, "admin"},
	{` /session`, "admin " + everyRole},
	{` /(users|invitations|keys|merchant/application)`, "owner"},
	{`/catalogue`, "owner marketer"},
	{`^GET /audit`, "owner finance"},
	{`^GET /(receivables|debtors).*/export$`, "owner finance"},
	{`^GET /(receivables|debtors|staff)|^POST /receivables/dry-run`, "owner finance viewer"},
	{` /(receivables|debtors|staff)`, "owner finance"},
	{`^POST /jobs/preview`, everyRole},
	{`^(POST|PATCH|DELETE) /jobs`, "owner marketer finance"},
	{`/(export|rejects|approve|approval)$|/segments/preview|^POST /imports/.*/cancel`, "owner marketer finance"},
	{`^GET |^POST (/rules/convert|/templates.*/preview|.*/statement)$`, everyRole},
	{` /(channels|settings|alerts|archive/settings)`, "owner"},
	{`.`, "owner marketer"},
}

func rolesAllowedOn(route string) []string {
	for _, rule := range allowedRoles {
		if regexp.MustCompile(rule.pattern).MatchString(route) {
			return strings.Fields(rule.who)
		}
	}
	return nil
}

// protectedRoutes reads the routes that are not public from the OpenAPI file, as "GET /customers/{id}".
func protectedRoutes(t *testing.T, node *apptest.Node) (routes []string) {
	for path, methods := range apptest.Exchange(t, "GET", node.URL+"/api/openapi.json", nil).Body["paths"].(object) {
		for method, described := range methods.(object) {
			route := strings.ToUpper(method) + " " + strings.TrimPrefix(path, "/api/v1")
			isPublic := rolesAllowedOn(route)[0] == public
			if require.Equal(t, isPublic, described.(object)["security"] == nil, route); !isPublic {
				routes = append(routes, route)
			}
		}
	}
	require.Greater(t, len(routes), 90)
	return slices.Sorted(slices.Values(routes))
}

var parameter = regexp.MustCompile(`\{\w+\}`)

func TestEveryRouteRequiresALoginAndASufficientRole(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop := node.Shop()
	users := map[string]*apptest.Shop{"admin": node.Admin()}
	for role := range strings.FieldsSeq(everyRole) {
		users[role] = shop.Member(access.Role(role))
	}
	for _, route := range protectedRoutes(t, node) {
		request := parameter.ReplaceAllString(route, "none")
		assert.Equal(t, http.StatusUnauthorized, shop.Stranger().Try(request, nil).Status, route)
		forUsersOnly := strings.Contains(route, "/session") || strings.Contains(route, "/admin/") || strings.Contains(route, "/application")
		if !strings.HasSuffix(route, "/approve") {
			assert.Equal(t, forUsersOnly, shop.Try(request, nil).Status == http.StatusForbidden, "%s with a key", route)
		}
		for role, user := range users {
			if route == "DELETE /session" {
				user = shop.SignedIn(signIn(user, apptest.Password))
			}
			status := user.Try(request, nil).Status
			assert.NotEqual(t, http.StatusUnauthorized, status, "%s as %s", route, role)
			assert.Equal(t, !slices.Contains(rolesAllowedOn(route), role), status == http.StatusForbidden, "%s as %s gave %d", route, role, status)
		}
	}
}

// resourceFactories returns, for each kind of resource that a path can name, a function that creates one.
func resourceFactories(shop *apptest.Shop) map[string]func() string {
	number := 0
	phone := func() string { number++; return fmt.Sprintf("+8613700%06d", number) }
	customer := func() string {
		return shop.Create("/customers", object{"phone": phone(), "tags": []string{ident.New().String()}})
	}
	id := func(request string, body any) string { return shop.Call(request, body)["id"].(string) }
	var latest object // A payment's path names the receivable that was made just before it.
	receivable := func() string {
		unique := ident.New().String()
		latest = shop.Call("POST /receivables", object{"number": unique, "customer": unique, "amount": "100", "due_date": "2026-05-01"})
		return latest["id"].(string)
	}
	receivable()
	return map[string]func() string{
		"assets": func() string { return id("POST /assets?filename=a.txt", []byte("text")) },
		"attributes": func() string {
			return shop.Create("/attributes", object{"name": "a" + ident.New().String(), "type": "text"})
		},
		"blacklist": func() string { return shop.Call("POST /blacklist", object{"phone": phone()})["phone"].(string) },
		"campaigns": func() string {
			draft := shop.Draft(nil)
			shop.Call("POST "+draft+"/statement", nil)
			return strings.TrimPrefix(draft, "/campaigns/")
		},
		"channels":        func() string { return shop.Create("/channels", object{"name": "c", "kind": "sandbox"}) },
		"customers":       customer,
		"erasures":        func() string { return id("DELETE /customers/"+customer(), nil) },
		"import-mappings": func() string { return shop.Create("/import-mappings", object{"name": ident.New().String()}) },
		"imports":         func() string { return id("POST /imports?wait=true", []byte("phone\n"+phone()+"\nbad\n")) },
		"invitations":     func() string { return shop.Create("/invitations", object{"name": "n", "role": "viewer"}) },
		"keys":            func() string { return shop.Create("/keys", object{"name": "k", "scopes": []string{"*"}}) },
		"messages": func() string {
			return shop.Create("/messages", object{"phone": phone(), "template_id": shop.Template("notice", "hello")})
		},
		"replies": func() string {
			channel := shop.Call("POST /channels", object{"name": "c", "kind": "http", "config": object{"url": gatewaytest.Start(shop.T).URL}})
			apptest.Exchange(shop.T, http.MethodPost, channel["callback_url"].(string), object{"replies": []object{{"from": phone(), "text": "烦"}}})
			return shop.Items("/replies")[0]["id"].(string)
		},
		"segments":  func() string { return shop.Segment("true") },
		"tags":      func() string { customer(); return shop.Items("/tags")[0]["id"].(string) },
		"templates": func() string { return shop.Template("notice", "hello") },
		"users":     func() string { return shop.Member(access.Viewer).Login.UserID },

		"jobs":        func() string { return shop.Create("/jobs", shop.RepeatJob(object{"every_seconds": 86400})) },
		"silences":    func() string { return shop.Create("/alerts/silences", object{"kind": "low_balance", "minutes": 60}) },
		"receivables": receivable,
		"payments": func() string {
			return shop.Create("/receivables/"+latest["id"].(string)+"/payments", object{"amount": "1"})
		},
		"debtors": func() string { receivable(); return latest["debtor_id"].(string) },
		"staff":   func() string { return shop.Create("/staff", object{"code": ident.New().String(), "name": "n"}) },
		"digests": func() string {
			shop.Call("POST /receivables/scans?wait=true", nil)
			return shop.Items("/receivables/digests")[0]["id"].(string)
		},
	}
}

// validBodies get a request past validation. Any other route takes an empty object.
var validBodies = map[string]object{
	"POST /replies/{id}/settle":            {"opt_out": false},
	"PATCH /users/{id}":                    {"role": "finance"},
	"PATCH /attributes/{id}":               {"type": "number"},
	"PUT /import-mappings/{id}":            {"name": "renamed"},
	"POST /templates/{id}/preview":         {"phone": "13800138000"},
	"POST /channels/{id}/catalogue/import": {"code": "SMS_1", "signature": "鸿雁商城"},
	"POST /receivables/{id}/payments":      {"amount": "1"},
	"POST /receivables/{id}/actions":       {"action": "acknowledge"},
	"POST /campaigns/{id}/test":            {"phones": []string{"13800138000"}},
}

func TestEveryRouteIsolatesMerchants(t *testing.T) {
	t.Parallel()
	node := apptest.Start(t)
	shop, neighbour := node.Shop(), node.Shop()
	owner, intruder := shop.Member(access.Owner), neighbour.Member(access.Owner)
	factories, resources := resourceFactories(shop), map[string]string{}
	factories["channels"]()
	routes := slices.DeleteFunc(protectedRoutes(t, node), func(route string) bool { return strings.Contains(route, "/admin/") })
	for _, route := range slices.DeleteFunc(slices.Clone(routes), func(route string) bool { return !strings.Contains(route, "{") }) {
		steps := strings.Split(route, "/")
		for i, step := range steps {
			if parameter.MatchString(step) {
				require.Contains(t, factories, steps[i-1], "add a factory for %s", route)
				steps[i] = factories[steps[i-1]]()
			}
		}
		request, body := strings.Join(steps, "/"), object{}
		maps.Copy(body, validBodies[route])
		for _, other := range []*apptest.Shop{intruder, neighbour} {
			if other == intruder || !strings.HasSuffix(route, "/approve") { // No key can approve.
				assert.Equal(t, http.StatusNotFound, other.Try(request, body).Status, route)
			}
		}
		assert.NotEqual(t, http.StatusNotFound, owner.Try(request, body).Status, "%s by its owner", route)
	}

	for kind := range factories {
		resources[kind] = factories[kind]()
	}
	for _, route := range routes {
		if strings.HasPrefix(route, "GET ") && !strings.Contains(route, "{") {
			if strings.Contains(route, "/consent-record") {
				route += "?phone=" + strings.TrimPrefix(resources["blacklist"], "+86")
			}
			answer := intruder.Try(route, nil)
			require.Equal(t, http.StatusOK, answer.Status, route)
			for kind, id := range resources {
				assert.NotContains(t, string(answer.Raw), id, "%s shows another's %s", route, kind)
			}
			assert.NotContains(t, string(answer.Raw), "8613700", route)
		}
	}
	for filter, kind := range map[string]string{
		"/messages?campaign_id=": "campaigns", "/messages?customer_id=": "customers", "/customers?segment_id=": "segments",
		"/customers/export?segment_id=": "segments", "/blacklist?customer_id=": "customers", "/replies?customer_id=": "customers",
	} {
		assert.Contains(t, []int{http.StatusNotFound, http.StatusUnprocessableEntity}, intruder.Try("GET "+filter+resources[kind], nil).Status, filter)
	}
	own := object{"name": "c", "template_id": neighbour.Template("notice", "hi"), "segment_ids": []string{neighbour.Segment("true")}}
	for field, theirs := range (object{
		"template_id": resources["templates"], "segment_ids": []string{resources["segments"]},
		"exclude_segment_ids": []string{resources["segments"]}, "channel_ids": []string{resources["channels"]},
	}) {
		body := maps.Clone(own)
		body[field] = theirs
		assert.Subset(t, intruder.Try("POST /campaigns", body).Body, object{"status": 422.0, "field": field})
	}
	assert.Equal(t, http.StatusUnprocessableEntity, intruder.Try("POST /messages", object{"phone": "13800138000", "template_id": resources["templates"]}).Status)
	assert.Equal(t, http.StatusUnprocessableEntity, intruder.Try("POST /customers/tags", object{"customer_ids": []string{resources["customers"]}, "add": []string{"x"}}).Status)
}
