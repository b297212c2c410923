"""FastAPI, with a lifespan, a router, a dependency, models, and a mounted Starlette."""

import enum
import sqlite3
from contextlib import asynccontextmanager
from datetime import date
from typing import Annotated, Optional
from uuid import UUID

from fastapi import APIRouter, Cookie, Depends, FastAPI, Form, Header, Query, Request, UploadFile
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field, field_validator
from starlette.applications import Starlette
from starlette.endpoints import HTTPEndpoint
from starlette.routing import Route


@asynccontextmanager
async def lifespan(app):
    app.state.db = sqlite3.connect(":memory:", check_same_thread=False)
    yield


app = FastAPI(lifespan=lifespan, debug=True)
router = APIRouter(prefix="/orders")


def find(name):
    return app.state.db.execute(f"SELECT '{name}'").fetchall()


class Size(enum.Enum):
    SMALL = "small"


class Line(BaseModel):
    code: str = Field(pattern=r"^[A-Z]{2}-\d{3}$")
    count: int = Field(gt=10, multiple_of=4)
    size: Size
    note: Optional[str] = None


class Order(BaseModel):
    key: UUID
    due: date
    contact: str = Field(alias="contactEmail")
    lines: list[Line] = Field(min_length=1)
    parent: Optional["Order"] = None

    @field_validator("contact")
    @classmethod
    def is_address(cls, value):
        if "@" not in value:
            raise ValueError("not an address")
        return value


def tenant(x_tenant: Annotated[str, Header()]):
    return find(x_tenant)


@router.post("/{number}")
def place(number: int, order: Order):
    return find(order.lines[0].note)


@router.get("/")
async def listing(rows=Depends(tenant), limit: int = Query(ge=20), theme: str = Cookie("dark")):
    return [rows, limit, theme]


@router.post("/{number}/photo")
async def photo(number: int, file: UploadFile, title: str = Form(min_length=3)):
    return find(file.filename)


@app.get("/count")
def count(limit: int):
    return find(limit)


class Greeting(HTTPEndpoint):
    async def post(self, request: Request):
        form = await request.form()
        return HTMLResponse(f"<p>{form.get('name')}</p>")


app.include_router(router, prefix="/v1")
app.mount("/plain", Starlette(routes=[Route("/greeting", Greeting)]))
