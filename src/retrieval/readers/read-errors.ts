import { DoornoteError } from '../../core/error.ts'

export const tooLarge = (cause: string) => new DoornoteError('page_too_large', `${cause} Split it.`)

export const unsupported = (message: string) => new DoornoteError('unsupported_content_type', message)

export const damaged = (label: string, cause?: unknown) =>
  new DoornoteError('page_unreadable', `It is damaged, or is no ${label} file. Save it again.`, { cause })

export const hasPassword = () => new DoornoteError('page_blocked', 'It has a password. Save a copy without one.')

export const hasDrm = () =>
  new DoornoteError('page_blocked', 'It is locked by DRM (document security software). Export an unlocked copy.')
