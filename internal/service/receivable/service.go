// Package receivable is the service that knows who owes what, and tells the merchant's staff what is overdue.
package receivable

import (
	"context"
	"sync"

	"github.com/hongyan-sms/hongyan/internal/contract/alert"
	"github.com/hongyan-sms/hongyan/internal/infra/blob"
	"github.com/hongyan-sms/hongyan/internal/infra/importing"
	"github.com/hongyan-sms/hongyan/internal/infra/memory"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/chase"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/imports"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/report"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

// Schema is the service's tables.
var Schema = store.Schema

// Merchant is what the service needs to know about a merchant.
type Merchant = store.Merchant

// Service is the receivable service. Each field is one of its parts.
type Service struct {
	Books   *books.Service
	Chasing *chase.Service
	Imports *imports.Service
	Reports *report.Service
	// ImportPipeline runs the import jobs of every kind that the service registers.
	ImportPipeline *importing.Pipeline
}

// New returns the service.
func New(files blob.Store, budget *memory.Budget, deps chase.Deps) *Service {
	pipeline := importing.New(importing.Deps{
		DB: deps.DB, Table: store.Imports, Files: importing.Files{Store: files, Folder: "receivable-imports"}, Budget: budget, Log: deps.Log, Clock: deps.Clock,
	})
	return &Service{
		Books: books.New(deps.DB, deps.Clock), Chasing: chase.New(deps), Imports: imports.New(pipeline), ImportPipeline: pipeline,
		Reports: report.New(deps.DB),
	}
}

// Conditions is an alert.Watch.
func (s *Service) Conditions(ctx context.Context) ([]alert.Condition, error) {
	return s.Chasing.Conditions(ctx)
}

// Run does the background work until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var background sync.WaitGroup
	background.Go(func() { s.ImportPipeline.Run(ctx) })
	background.Go(func() { s.Chasing.Run(ctx) })
	background.Wait()
}
