import { DoornoteError } from '../../core/error.ts'
import type { FileContent, ReadOptions } from './file-reader.ts'
import { FILE_TYPES, type FileKind, isBinary } from './file-types.ts'
import { damaged } from './read-errors.ts'
import { titleFromContent } from './title.ts'

/** Loads the kind's reader and runs it. In a binary format, whatever a parser trips over is damage in the file. */
export async function readAs(kind: FileKind, bytes: Buffer, options: ReadOptions): Promise<FileContent> {
  const { read } = await FILE_TYPES[kind].load()
  try {
    const content = { kind, ...(await read(bytes, options)) }
    const needsTitle = !content.title && options.url !== undefined && isBinary(content.kind)
    return needsTitle ? { ...content, title: titleFromContent(content, options.url ?? '') } : content
  } catch (error) {
    throw error instanceof DoornoteError || !isBinary(kind) ? error : damaged(FILE_TYPES[kind].label, error)
  }
}
