import { statSync } from 'node:fs'

export function stampOf(path: string) {
  // The change time shows an edit even where a copy or an archive has put the old modification time back.
  const { size, mtimeNs, ctimeNs } = statSync(path, { bigint: true })
  return { size, stamp: `${size}:${mtimeNs}:${ctimeNs}` }
}
