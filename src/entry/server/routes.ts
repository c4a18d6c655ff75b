import type { FastifyInstance } from 'fastify'
import { FORMATS } from '../../models/formats/registry.ts'
import { routeClientLoop } from './client-loop-routes.ts'
import { routeCodexSearch } from './codex-search-route.ts'
import { routeFormat } from './format-routes.ts'
import { routeMcp } from './mcp-route.ts'
import { routeOpenApi } from './openapi-route.ts'
import { routePanel } from './panel-route.ts'
import type { RouteDependencies } from './request-context.ts'
import { routeStatus } from './status-routes.ts'
import { routeTools } from './tool-routes.ts'

export function addRoutes(app: FastifyInstance, dependencies: RouteDependencies): void {
  for (const { name, serve } of FORMATS) if (serve) routeFormat(app, dependencies, name, serve)
  routeCodexSearch(app, dependencies)
  routeTools(app, dependencies)
  routeMcp(app, dependencies)
  routeClientLoop(app, dependencies)
  routeStatus(app, dependencies)
  routeOpenApi(app)
  routePanel(app)
}
