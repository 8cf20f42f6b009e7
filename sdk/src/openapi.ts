/** The part of JSON Schema that inputs use: one type for each property, and no unions. */
export type Schema = {
  type?: 'object' | 'array' | 'string' | 'integer' | 'number' | 'boolean';
  description?: string;
  enum?: string[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  additionalProperties?: boolean | Schema;
};

/** An action as a server describes it. */
export interface ActionInfo {
  name: string;
  title: string;
  /** Written for a model: when to use the action, and when to ask the user. */
  description: string;
  /** The most that the action can do. Only `sign` uses a key. */
  effect: 'read' | 'prepare' | 'store' | 'sign';
  /** Whether the server offers it to models, as its MCP tool list does. */
  offered: boolean;
  /** Self-contained: it has no `$ref`. */
  inputSchema: Schema;
}

interface Operation {
  operationId: string;
  summary: string;
  description: string;
  'x-effect'?: ActionInfo['effect'];
  'x-default-tool'?: boolean;
  requestBody: { content: { 'application/json': { schema: { $ref: string } } } };
}

interface OpenAPI {
  paths: Record<string, { post?: Operation }>;
  components: { schemas: Record<string, Schema> };
}

/** Reads the actions out of a server's OpenAPI document. */
export function describeActions(document: unknown): ActionInfo[] {
  const { paths, components } = document as OpenAPI;
  return Object.values(paths).flatMap(({ post }) => {
    if (!post?.['x-effect']) return [];
    const schemaName = post.requestBody.content['application/json'].schema.$ref.replace(/.*\//, '');
    return {
      name: post.operationId,
      title: post.summary,
      description: post.description,
      effect: post['x-effect'],
      offered: post['x-default-tool'] === true,
      inputSchema: components.schemas[schemaName] as Schema,
    };
  });
}
