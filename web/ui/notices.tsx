import type { ComponentChildren } from 'preact'
import type { Failure } from '../api/client.ts'
import { strings } from '../i18n/strings.ts'
import { Icon, type IconName } from './icon.tsx'

/** In the reader's language. An upstream's code is not ours, so it is never read as one of ours. */
function causeOf({ code, status, upstream }: Failure): string | undefined {
  if (!upstream) return strings.causes[code ?? ''] ?? strings.causesByStatus[status ?? 0]
  const isAboutKey = status === 401 || status === 403 || code === 'invalid_api_key'
  return isAboutKey ? strings.upstreamRefusedKey : strings.upstreamRefused
}

export function Problem({ title, failure, onRetry }: { title: string; failure: Failure; onRetry?(): void }) {
  const cause = causeOf(failure)
  return (
    <div class="problem" role="alert">
      <p>
        <strong>{title}</strong> {failure.code && <code>{failure.code}</code>}
      </p>
      {cause && <p>{cause}</p>}
      <p class={cause && 'soft'}>{failure.message}</p>
      {onRetry && (
        <button type="button" onClick={onRetry}>
          {strings.retry}
        </button>
      )}
    </div>
  )
}

export const Note = ({ icon, children }: { icon: IconName; children: ComponentChildren }) => (
  <p class="note">
    <Icon name={icon} />
    <span>{children}</span>
  </p>
)

export const Empty = ({ icon, children }: { icon: IconName; children: ComponentChildren }) => (
  <div class="empty">
    <Icon name={icon} />
    {children}
  </div>
)

export const Busy = ({ children }: { children: string }) => <p class="busy">{children}</p>
