import type { ComponentChildren } from 'preact'
import { strings } from '../i18n/strings.ts'
import { Icon } from './icon.tsx'

interface Props {
  title: string
  children?: ComponentChildren
  onRefresh(): void
}

export const ViewHeader = ({ title, children, onRefresh }: Props) => (
  <header>
    <h2>{title}</h2>
    <span class="soft">{children}</span>
    <button type="button" class="quiet" onClick={onRefresh}>
      <Icon name="refresh" />
      {strings.refresh}
    </button>
  </header>
)
