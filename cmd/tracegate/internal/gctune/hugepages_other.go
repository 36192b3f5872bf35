//go:build !linux

package gctune

func adviseHugePages([]byte) {}
