def test_out():
    with open("/app/out.txt") as out:
        assert out.read().strip() == "42"
