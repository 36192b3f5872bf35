// Package e2e tests the tracegate binary with the programs that send it requests or read its
// reports: the vendors' SDKs, real harnesses, Chromium and the SARIF schema. It is a separate
// module, so that those are not dependencies of the product.
package e2e
