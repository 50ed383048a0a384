package payroll;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import staff.Employee;
import timesheet.Shift;
import timesheet.Timesheet;

public final class WeeklyPay {
    private final Timesheet timesheet;

    public WeeklyPay(Timesheet timesheet) {
        this.timesheet = timesheet;
    }

    public BigDecimal forWeek(Employee employee, LocalDate firstDay) {
        long minutes = 0;
        for (Shift shift : timesheet.entriesOf(employee.number())) {
            LocalDate day = shift.period().start().toLocalDate();
            if (!day.isBefore(firstDay) && day.isBefore(firstDay.plusDays(7))) {
                minutes += shift.period().length().toMinutes();
                minutes -= shift.breaks().stream().mapToLong(rest -> rest.length().toMinutes()).sum();
            }
        }
        long overtime = Math.max(0, minutes - 40 * 60);
        BigDecimal paid = BigDecimal.valueOf(minutes - overtime).add(BigDecimal.valueOf(overtime).multiply(new BigDecimal("1.5")));
        return employee.hourlyRate().multiply(paid).divide(BigDecimal.valueOf(60), 2, RoundingMode.HALF_UP);
    }
}
