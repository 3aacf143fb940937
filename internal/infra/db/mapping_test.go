package db_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/infra/db"
	"github.com/hongyan-sms/hongyan/internal/testkit/dbtest"
)

func TestAMappingAddsSavesAndReadsRows(t *testing.T) {
	type post struct {
		ID     int
		Author string
		Tags   []string
	}
	posts := db.NewMapping("posts", []string{"id", "author"}, func(p *post, column db.Bind) {
		column("tags", db.JSON(&p.Tags))
		column("id", &p.ID)
		column("author", &p.Author)
	})
	ctx := t.Context()
	database := dbtest.Open(t, db.Schema{Service: "test", Migrations: fstest.MapFS{"migrations/001_posts.sql": {Data: []byte(
		"-- Readable from version 1.\nCREATE TABLE posts (id BIGINT PRIMARY KEY, author TEXT, tags TEXT);\n")}}})
	require.NoError(t, database.Write(ctx, func(tx *db.Tx) error {
		require.NoError(t, posts.Add(ctx, tx, post{1, "ann", []string{"a"}}, post{2, "bo", nil}))
		require.NoError(t, posts.Add(ctx, tx, post{1, "skipped", nil}))
		return posts.Save(ctx, tx, post{2, "immutable", []string{"b"}}, post{3, "cy", nil})
	}))
	all, err := posts.All(ctx, database, "ORDER BY id")
	require.NoError(t, err)
	require.Equal(t, []post{{1, "ann", []string{"a"}}, {2, "bo", []string{"b"}}, {3, "cy", nil}}, all)
	_, err = posts.One(ctx, database, "WHERE id = ?", 4)
	require.ErrorIs(t, err, db.ErrNoRows)
}
