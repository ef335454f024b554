"""The GraphQL API and the web pages."""
