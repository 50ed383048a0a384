package timesheet;

import java.time.Duration;
import java.time.LocalDateTime;

/** A stretch of time, as the clock on the depot's wall showed it. */
public record Period(LocalDateTime start, LocalDateTime end) {
    public Period {
        if (end.isBefore(start)) {
            throw new IllegalArgumentException("A period cannot end before it starts.");
        }
    }

    public static Period parse(String start, String end) {
        return new Period(LocalDateTime.parse(start), LocalDateTime.parse(end));
    }

    public Duration length() {
        return Duration.between(start, end);
    }
}
