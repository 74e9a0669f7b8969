"""Who may use the HTTP API."""

from datetime import datetime

from sqlmodel import Field, SQLModel


class ApiToken(SQLModel, table=True):
    __tablename__ = "api_token"

    digest: str = Field(primary_key=True)  # of the token, which is never stored
    name: str = Field(unique=True)
    community: str = Field(foreign_key="community.name")
    created_at: datetime
