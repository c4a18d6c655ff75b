import type { ComponentChildren } from 'preact'

const WEB_ADDRESS = /^https?:\/\//i

/** Decodes the path, so that Korean is readable. The host stays in ASCII, to prevent spoofing. */
export function readable(url: string): string {
  try {
    return decodeURI(url).replace(/\p{C}/gu, encodeURIComponent)
  } catch {
    return url
  }
}

/** A link where the address is a web page's. Any other, such as a private document's, is only text. */
export function WebLink({ url, children }: { url: string; children: ComponentChildren }) {
  if (!WEB_ADDRESS.test(url)) return <span>{children}</span>
  return (
    <a href={url} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  )
}
