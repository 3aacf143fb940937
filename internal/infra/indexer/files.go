package indexer

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/hongyan-sms/hongyan/internal/infra/blob"
)

// Extension ends the key of a saved part of a log: one JSON object a line, compressed.
const Extension = ".jsonl.gz"

// Save writes some rows of a log to the file store.
func Save[T any](ctx context.Context, files blob.Store, key string, rows []T) error {
	var content bytes.Buffer
	compressor := gzip.NewWriter(&content)
	encoder := json.NewEncoder(compressor)
	for _, row := range rows {
		if err := encoder.Encode(row); err != nil {
			return err
		}
	}
	if err := compressor.Close(); err != nil {
		return err
	}
	_, err := files.Put(ctx, key, &content)
	return err
}

// Load reads what Save wrote.
func Load[T any](ctx context.Context, files blob.Store, key string) (rows []T, err error) {
	file, err := files.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(content)
	for {
		var row T
		err := decoder.Decode(&row)
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", key, err)
		}
		rows = append(rows, row)
	}
}
