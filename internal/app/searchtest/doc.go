// Package searchtest has no code. Its tests check that a node with --search answers like one without, on a real OpenSearch.
package searchtest
