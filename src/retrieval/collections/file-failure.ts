import { messageOf } from '../../core/error.ts'

const CAUSES: Record<string, string> = {
  ENOENT: 'It does not exist.',
  ENOTDIR: 'It does not exist.',
  EACCES: 'Permission to read it is denied.',
  EPERM: 'Permission to read it is denied.',
  EBUSY: 'Another program has locked it.',
  ELOOP: 'It is a link that leads back to itself.',
}

export function fileErrorMessage(error: unknown): string {
  const { code = '', path } = error as NodeJS.ErrnoException
  if (code === 'ENOENT' && path?.includes('\ufffd')) return 'Its name is not UTF-8. Rename it.'
  return CAUSES[code] ?? messageOf(error)
}
