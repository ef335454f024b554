import strawberry


@strawberry.type
class ScoringQuery:
    pass
