// Package failpoint lets a test kill the process at an exact step. It does nothing unless the binary was built with the
// tag failpoints.
package failpoint
