"""The numbers that a schedule gives."""


def values_in(schedule, generation):
    values = {}
    for key, timeline in schedule.items():
        for index, (start, value) in enumerate(zip(timeline.at, timeline.values, strict=True)):
            if start <= generation:
                values[key] = value
            if timeline.ramp and index and timeline.at[index - 1] < generation < start:
                since, first = timeline.at[index - 1], timeline.values[index - 1]
                values[key] = first + (value - first) * (generation - since) / (start - since)
    return {key: round(value) if key == "match.rounds" else value for key, value in values.items()}
