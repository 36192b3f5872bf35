package corpus

import (
	"context"
	"fmt"
	"iter"
	"runtime"
	"slices"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/harbor"
	"github.com/tracegate/tracegate/corpus/parallel"
)

// Options specify the files to read and the limits on reading them.
type Options struct {
	Selection
	Limits      rawjson.Limits
	MaxUnpacked int64 // in bytes, for each archive; 0 means archive.DefaultMaxBytes
	Jobs        int   // the number of files read at once; 0 means one per CPU
	Shard       Shard // the part of the corpus that Traces reads
	ReadRecords bool  // set File.Record
}

// ReadSources calls read, from several goroutines, on each selected file and on each member of the
// selected archives, and passes the results to emit in order. Unlike [Traces] it does not
// deduplicate linked files. It stops at emit's first error or when ctx is done.
func ReadSources[T any](ctx context.Context, options Options,
	read func(Input, logs.Source) (T, error), emit func(File[T]) error,
) error {
	reader := newFileReader(options, func(file *File[T], src logs.Source) error {
		result, err := read(file.Input, src)
		if err == nil {
			file.Results = []T{result}
		}
		return err
	})
	return reader.readAll(ctx, options.Inputs(), false, EmitWithDisplayPaths(options.Selection, emit))
}

// A fileReader is the state of one call to Traces or ReadSources.
type fileReader[T any] struct {
	options Options
	parse   func(file *File[T], src logs.Source) error // sets the results of file
	links   *linkIndex                                 // nil to read every file independently
	// semaphore limits the calls to parse to options.Jobs. The worker pool cannot, because each
	// archive starts a nested one.
	semaphore chan struct{}
}

func newFileReader[T any](options Options, parse func(*File[T], logs.Source) error) *fileReader[T] {
	if options.Jobs <= 0 {
		options.Jobs = runtime.GOMAXPROCS(0)
	}
	return &fileReader[T]{options: options, parse: parse, semaphore: make(chan struct{}, options.Jobs)}
}

// readAll reads inputs in parallel and emits their files in order. isWalkOrder says that inputs come
// in the order of a single directory walk.
func (r *fileReader[T]) readAll(ctx context.Context, inputs iter.Seq[Input], isWalkOrder bool, emit func(File[T]) error) error {
	queue := dedupQueue[T]{links: r.links, emit: emit}
	groups := groupByRun(inputs, isWalkOrder)
	if r.links == nil {
		groups = groupIndividually(inputs)
	}
	err := parallel.Map(ctx, groups, r.options.Jobs, r.readGroup, func(files []File[T]) error {
		for _, file := range files {
			var err error
			if file.isDeferred {
				err = r.readDeferred(ctx, file.Input, &queue)
			} else {
				err = queue.addFile(file)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return queue.flushTo(0)
}

// readDeferred reads a pipe or a large archive after all earlier files have been emitted, so that
// its results are streamed and only one such archive is in memory.
func (r *fileReader[T]) readDeferred(ctx context.Context, in Input, queue *dedupQueue[T]) error {
	if err := queue.flushTo(0); err != nil {
		return err
	}
	return r.emitFiles(ctx, in, false, queue.emit)
}

// collectFiles returns the files of in, without reading it if it is already known to be linked.
func (r *fileReader[T]) collectFiles(ctx context.Context, in Input) (files []File[T]) {
	if parent := r.links.findParent(in); parent != "" {
		return []File[T]{newCoveredFile[T](in, parent)}
	}
	// The only possible error is that of ctx, which parallel.Map checks.
	_ = r.emitFiles(ctx, in, true, func(file File[T]) error {
		files = append(files, file)
		return nil
	})
	return files
}

// emitFiles reads in and emits one File for it, or one for each member if it is an archive. If
// canDefer is set it emits a placeholder for a pipe or a large archive instead. It returns only the
// errors of emit and ctx; a read error goes into File.Err.
func (r *fileReader[T]) emitFiles(ctx context.Context, in Input, canDefer bool, emit func(File[T]) error) error {
	const largeArchiveBytes = 4 << 20
	file := File[T]{Input: in}
	if canDefer && in.isPipe() {
		file.isDeferred = true
		return emit(file)
	}
	var emitErr error
	memberCount, unpacker := 0, r.selectUnpacker(in)
	readErr := in.withContent(ctx, unpacker, func(content inputContent) error {
		switch {
		case !content.format.HasMembers():
			return r.parseContent(&file, content, unpacker)
		case harbor.IsNonTracePath(in.Path) && in.Root != "":
			return logs.ErrNotTrace // an archive that the task produced
		case canDefer && in.statSize() > largeArchiveBytes:
			file.isDeferred = true
			return nil
		}
		return in.readMemberBatches(unpacker, content, func(members []Input) error {
			members = slices.DeleteFunc(members, func(member Input) bool {
				return r.options.Excludes(member.Path) || isAppleDouble(member.Path)
			})
			memberCount += len(members)
			emitErr = r.readAll(ctx, slices.Values(members), true, emit)
			return emitErr
		})
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err() // cancellation is not an error of the file
	case emitErr != nil || readErr == nil && memberCount > 0:
		return emitErr
	case readErr == nil:
		file.Skipped = !file.isDeferred && len(file.Results) == 0
	case in.isNonTraceError(readErr):
		file.Skipped = true
		if r.options.ReadRecords {
			file.Record = in.HarborReader().ReadRecord(archive.TrimCompressionExt(in.Path))
		}
	default:
		file.Err = readErr
	}
	if !file.isDeferred {
		file.openContent, file.mount = nil, nil // so that the results do not retain the archive's buffers
	}
	return emit(file)
}

// parseContent calls r.parse on a file that is not an archive. It converts a panic to an error, so
// that one file does not stop the others.
func (r *fileReader[T]) parseContent(file *File[T], content inputContent, unpacker *archive.Unpacker) (err error) {
	r.semaphore <- struct{}{}
	defer func() {
		<-r.semaphore
		if panicValue := recover(); panicValue != nil {
			// Only the type is reported, because the value may contain trace text.
			err = fmt.Errorf("internal error (%T); please report it", panicValue)
		}
	}()
	file.LinkRoot, _ = file.splitLinkRoot()
	return file.withSource(content, unpacker, r.options.Limits, func(src logs.Source) error {
		if src.FS != nil && len(r.options.Exclude) > 0 {
			src.FS = filteredFS{src.FS, file.LinkRoot, r.options.Selection}
		}
		return r.parse(file, src)
	})
}

// selectUnpacker returns the Unpacker of the archive that contains in, so that both count against
// one limit, or else a new one.
func (r *fileReader[T]) selectUnpacker(in Input) *archive.Unpacker {
	if in.mount != nil {
		return in.mount.unpacker
	}
	return &archive.Unpacker{MaxBytes: r.options.MaxUnpacked, MaxBufferedBytes: r.options.Limits.Bytes}
}
