/* drivers.h: the databases that can be a store. sql/driver.h says what each provides. */
#pragma once
#include "store/sql/driver.h"

extern const Driver sqlite_driver, postgres_driver, mysql_driver;
