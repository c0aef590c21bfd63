/**
 * What the executor and the client share. Nothing here or below is API: any release may change it.
 */
package belfry.internal;
