import type { FastifyInstance } from 'fastify'
import { serveChat } from '../../models/formats/chat-completions/serve/serve-chat.ts'
import { routeClientLoop } from './client-loop-routes.ts'
import { routeFormat } from './format-route.ts'
import { routeMcp } from './mcp-route.ts'
import { routeMessages } from './messages-routes.ts'
import { routeOpenApi } from './openapi-route.ts'
import { routePanel } from './panel-route.ts'
import type { RouteDependencies } from './request-context.ts'
import { routeResponses } from './responses-routes.ts'
import { routeStatus } from './status-routes.ts'
import { routeTools } from './tool-routes.ts'

export function addRoutes(app: FastifyInstance, dependencies: RouteDependencies): void {
  routeFormat(app, dependencies, '/chat/completions', serveChat)
  routeMessages(app, dependencies)
  routeResponses(app, dependencies)
  routeTools(app, dependencies)
  routeMcp(app, dependencies)
  routeClientLoop(app, dependencies)
  routeStatus(app, dependencies)
  routeOpenApi(app)
  routePanel(app)
}
