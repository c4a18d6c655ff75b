import type { ComponentChildren } from 'preact'
import type { Failure } from '../api/client.ts'
import { strings } from '../i18n/strings.ts'
import { Icon, type IconName } from './icon.tsx'

export function Problem({ title, failure, onRetry }: { title: string; failure: Failure; onRetry?(): void }) {
  const cause = strings.causes[failure.code ?? '']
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

export const Empty = ({ icon, children }: { icon: IconName; children: ComponentChildren }) => (
  <div class="empty">
    <Icon name={icon} />
    {children}
  </div>
)

export const Busy = ({ children }: { children: string }) => <p class="busy">{children}</p>
