import type { Media } from '../../core/message.ts'

export function mediaFromUrl(url: string): Media {
  const head = /^data:([^;,]+)(?:;[^;,]+)*?;base64,/.exec(url.slice(0, 200))
  return head?.[1] ? { mediaType: head[1], data: url.slice(head[0].length) } : { url }
}

export function mediaToUrl(media: Media): string {
  return 'url' in media ? media.url : `data:${media.mediaType};base64,${media.data}`
}
