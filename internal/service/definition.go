// Package service defines what each of the services in the folders below declares about itself: its tables, background
// loops, jobs, alert conditions and its part in a customer's erasure. Package app collects the declarations.
//
// Each service has a function Define, which takes the running service and returns its Definition. A node must also know
// the services that it does not host, in order to call them, so Define must accept nil. It may bind methods of the
// service, but must not read its fields. The functions of such a Definition are never called.
package service

import (
	"context"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/contract/job"
	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/infra/indexer"
)

// Definition is all that a node needs to know in order to host a service, or to work beside it.
type Definition struct {
	// Schema is the service's tables. Its field Service names the service, its database and its role.
	Schema db.Schema
	// Cached gives the service a cache, whose entries a restore invalidates.
	Cached bool
	// SignsLinks is set if the service signs links to data that a backup holds. A restore invalidates those links.
	SignsLinks bool
	// SearchLog is the log that is copied to the search server, or nil.
	SearchLog *indexer.Source

	// Loops run in the background on each node that hosts the service, until their context ends.
	Loops []func(context.Context)

	// JobKinds are the kinds of job that the scheduler has this service run.
	JobKinds []job.Kind
	// StandingJobs are created when the scheduler starts, unless they exist.
	StandingJobs []job.Spec
	// SearchJobs are standing jobs that only an installation with a search server gets.
	SearchJobs []job.Spec

	// Watches report alert conditions that look the same from every node, so one node is asked in each round. A watch's
	// name is stored with its alerts, and must be unique among all services.
	Watches map[string]alert.Watch
	// NodeWatches report the conditions of one node, so every node that hosts the service is asked.
	NodeWatches map[string]alert.Watch

	// Erasure is required. A test in package app checks that it accounts for every table of Schema.
	Erasure Erasure
}

// Name returns the name of the service.
func (d Definition) Name() string { return d.Schema.Service }
