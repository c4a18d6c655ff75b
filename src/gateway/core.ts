import type { Models } from '../models/providers/models.ts'
import type { Access } from '../runtime/access/access.ts'
import type { Cache } from '../runtime/store/cache.ts'
import type { MonitoredStore } from '../runtime/store/monitor-store.ts'
import type { ToolServices } from '../tools/retrieve.ts'

/** The services that the server, MCP, the CLI and the library share. */
export interface Core {
  services: ToolServices
  /** Loaded on first use: a plain search needs no model. */
  models(): Promise<Models>
  access: Access
  store: MonitoredStore
  cache: Cache
  offersFilter: boolean
  close(): Promise<void>
}
