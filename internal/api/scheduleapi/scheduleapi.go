// Package scheduleapi has the routes of the schedule service: the jobs of merchants and of the platform, and holidays.
package scheduleapi

import (
	"github.com/hongyan-sms/hongyan/internal/api/rest"
	"github.com/hongyan-sms/hongyan/internal/service/schedule"
)

type handlers struct {
	Schedule *schedule.Service
	router   *rest.Router
}

// Register adds the routes to a router.
func Register(router *rest.Router, service *schedule.Service) {
	h := &handlers{Schedule: service, router: router.ForService("schedule")}
	h.jobRoutes()
	h.holidayRoutes()
}
