package payroll;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import staff.Depot;
import staff.Employee;
import timesheet.ClockFile;
import timesheet.Period;
import timesheet.Timesheet;

class WeeklyPayTest {
    private static final LocalDate MONDAY = LocalDate.parse("2026-02-02");
    private final Employee driver = new Employee(7, new Depot("CHI", ZoneId.of("America/Chicago")), new BigDecimal("20"));
    private final Timesheet timesheet = new Timesheet();

    @Test
    void breaksAreNotPaid() {
        ClockFile.load("7,2026-02-02T08:00,2026-02-02T16:00,2026-02-02T12:00,2026-02-02T12:30", timesheet);
        assertEquals(new BigDecimal("150.00"), new WeeklyPay(timesheet).forWeek(driver, MONDAY));
    }

    @Test
    void hoursOverFortyAreOvertime() {
        for (int day = 0; day < 5; day++) {
            timesheet.record(7, new Period(MONDAY.plusDays(day).atTime(8, 0), MONDAY.plusDays(day).atTime(17, 0)));
        }
        assertEquals(new BigDecimal("950.00"), new WeeklyPay(timesheet).forWeek(driver, MONDAY));
    }
}
