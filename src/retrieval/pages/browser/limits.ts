export const MAX_PAGES_AT_ONCE = 4
export const MAX_WAITING_PAGES = 64
/** How long a page has to show its text. */
export const MAX_RENDER_MS = 10_000
export const MAX_HEAP_MB = 512
/** All the memory of a page's process, which also holds its buffers and its DOM. */
export const MAX_PROCESS_MB = 1024
export const MAX_REQUESTS = 500
export const MAX_SOCKETS = 8
export const MAX_RESOURCE_BYTES = 20 * 1024 * 1024
/** Of all that one page receives. */
export const MAX_TRANSFER_BYTES = 64 * 1024 * 1024
export const IDLE_MS = 60_000
