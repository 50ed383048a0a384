package payroll;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import staff.Employee;
import timesheet.Period;
import timesheet.Shift;
import timesheet.Timesheet;

public final class WeeklyPay {
    private static final long ORDINARY_MINUTES = 40 * 60;
    private final Timesheet timesheet;

    public WeeklyPay(Timesheet timesheet) {
        this.timesheet = timesheet;
    }

    /** Gross pay, with two decimal places. */
    public BigDecimal forWeek(Employee employee, LocalDate firstDay) {
        // Corrections come first, since one may move a shift to another person or week.
        var standing = new HashMap<Integer, Shift>();
        timesheet.entries().forEach(shift -> standing.put(shift.id(), shift));

        var week = new Period(firstDay.atStartOfDay(), firstDay.plusDays(7).atStartOfDay());
        var zone = employee.depot().zone();
        long minutes = 0;
        for (Shift shift : standing.values()) {
            if (shift.employee() == employee.number()) {
                minutes += minutesWithin(week, shift.period(), zone);
                minutes -= shift.breaks().stream().mapToLong(rest -> minutesWithin(week, rest, zone)).sum();
            }
        }
        long halfMinutes = 2 * minutes + Math.max(0, minutes - ORDINARY_MINUTES);
        return employee.hourlyRate()
                .multiply(BigDecimal.valueOf(halfMinutes))
                .divide(BigDecimal.valueOf(120), 2, RoundingMode.HALF_UP);
    }

    private static long minutesWithin(Period week, Period period, ZoneId zone) {
        var start = Collections.max(List.of(week.start(), period.start()));
        var end = Collections.min(List.of(week.end(), period.end()));
        return Math.max(0, Duration.between(start.atZone(zone), end.atZone(zone)).toMinutes());
    }
}
