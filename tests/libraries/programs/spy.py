import zlib


def spy(completions, **columns):
    """A reward that changes with the names and the shapes of its arguments."""
    shapes = {
        name: type(value[0]).__name__ if isinstance(value, list) else callable(value) for name, value in columns.items()
    }
    seen = [sorted(shapes.items()), columns["prompts"][0], columns["level"][0], columns["trainer_state"].global_step]
    return [(1 + zlib.crc32(repr([seen, list(completion[0])]).encode()) % 1024) / 1024 for completion in completions]
