"""The language server: keeps each open spec's diagnostics up with its buffer."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.lsp.server import LanguageServer

from abcspec import __version__
from abcspec._util.resources import SPEC_ENDINGS
from abcspec.lint.findings import Finding
from abcspec.lint.fixes.draft import Draft
from abcspec.lsp import assist
from abcspec.lsp.diagnostics import FIX_ALL, Review
from abcspec.lsp.pieces import Buffer
from abcspec.lsp.positions import Positions
from abcspec.spec.load import Names

_WATCHED = ("**/*.{json,jsonl,csv,tsv,gz,yaml,yml,toml,txt,py,sh}", "**/*Dockerfile*", "**/.dockerignore")
_Changed = types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams


class SpecServer(LanguageServer):
    def __init__(self, names: Names, choose: Callable[[Path, list[Finding]], list[Finding]]) -> None:
        # Whole texts: pygls applies partial edits by Python's idea of a line, which is not the protocol's.
        super().__init__("abcspec", __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.names, self._choose = names, choose
        self._reviews: dict[str, Review] = {}
        self._stale: set[str] = set()
        self._checking = asyncio.Lock()
        _register(self)

    @property
    def open_uris(self) -> list[str]:
        """As the editor spells them; the workspace's own keys are decoded."""
        return [document.uri for document in self.workspace.text_documents.values()]

    def positions(self, uri: str) -> Positions | None:
        """None unless it is an open spec, since an editor may send every YAML file."""
        if uri not in self.open_uris:
            return None
        document = self.workspace.get_text_document(uri)
        is_spec = document.path.lower().endswith(SPEC_ENDINGS)
        return Positions(document.source, self.workspace.position_codec) if is_spec else None

    async def check(self, *uris: str) -> None:
        """Edits that come in during a check are answered together, by one more."""
        self._stale.update(uris)
        async with self._checking:
            while self._stale:
                await self._publish(self._stale.pop())

    async def review(self, uri: str) -> Review | None:
        await self.check()
        return self._reviews.get(uri)

    async def _publish(self, uri: str) -> None:
        version, was_shown = None, self._reviews.pop(uri, None) is not None
        if positions := self.positions(uri):
            document = self.workspace.get_text_document(uri)
            version, path = document.version, Path(document.path)
            # In a thread, so that completion does not wait for a large task file.
            draft = await asyncio.to_thread(
                Draft, path, positions.text, self.names, partial(self._choose, path), Buffer
            )
            self._reviews[uri] = Review(uri, draft, positions)
        if positions or was_shown:
            diagnostics = self._reviews[uri].diagnostics if positions else []
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))


def _register(server: SpecServer) -> None:
    @server.feature(types.INITIALIZED)
    def watch_files(params: types.InitializedParams) -> None:
        if get_capability(server.client_capabilities, "workspace.did_change_watched_files.dynamic_registration"):
            options = types.DidChangeWatchedFilesRegistrationOptions([*map(types.FileSystemWatcher, _WATCHED)])
            watch = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            server.client_register_capability(types.RegistrationParams([watch]))

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    async def changed(params: _Changed | types.DidCloseTextDocumentParams) -> None:
        await server.check(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    async def files_changed(params: types.DidSaveTextDocumentParams | types.DidChangeWatchedFilesParams) -> None:
        await server.check(*server.open_uris)

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        positions = server.positions(params.text_document.uri)
        return assist.hover(positions, params.position, server.names) if positions else None

    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[" ", "{", "["]))
    def complete(params: types.CompletionParams) -> list[types.CompletionItem]:
        positions = server.positions(params.text_document.uri)
        return assist.completions(positions, params.position, server.names) if positions else []

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix, FIX_ALL]))
    async def actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        review, kinds = await server.review(params.text_document.uri), params.context.only
        if review is None:
            return []
        found = list(review.quick_fixes(params.range)) if not kinds or "quickfix" in kinds else []
        if any(FIX_ALL.startswith(kind) for kind in kinds or []):
            found += await asyncio.to_thread(list, review.fix_all())
        return found
