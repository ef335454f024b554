// Requests to the server.

export class ApiError extends Error {
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

/** The JSON of an answer, whatever its status. Without a body the request is a GET. */
export async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  let response;
  try {
    response = await fetch(path, body && { ...post, body: JSON.stringify(body) });
  } catch {
    throw new ApiError("The server does not answer. Check that it is running, and try again.");
  }
  if (response.status === 401 && path === "graphql") dispatchEvent(new Event("loggedout"));
  return response.json().catch(() => {
    throw new ApiError(`The server answered with the status ${response.status}.`);
  });
}

export function orThrow(answer) {
  const [error] = answer.errors ?? [];
  if (error) throw new ApiError(error.message, error.extensions?.code);
  return answer;
}

/** A query's data. Variables that are empty strings are left out. */
export async function ask(query, variables = {}) {
  const given = Object.fromEntries(Object.entries(variables).filter(([, value]) => value !== ""));
  return orThrow(await request("graphql", { query, variables: given })).data;
}
