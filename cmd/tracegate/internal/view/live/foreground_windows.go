package liveview

import "os"

func isInForeground(*os.File) bool { return true }
