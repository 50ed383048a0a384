package rota;

import timesheet.Period;

/** A line of the printed rota, which goes by the wall clock. */
public final class RotaLine {
    private RotaLine() {}

    public static String of(Period period) {
        var start = period.start();
        return "%s %s (%d h)".formatted(start.getDayOfWeek(), start.toLocalTime(), period.length().toHours());
    }
}
